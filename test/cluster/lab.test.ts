import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { sharedLab } from '../lab';
import { createBrokenCluster } from '../lab/broken-cluster';
import { labClient } from '../lab/client';
import { node, pod, workload } from '../support/objects';

describe('the lab', () => {
  let lab;
  const list = async (resource) => (await lab.request('GET', `/api/v1/${resource}`)).items;

  beforeEach(async () => {
    lab = await sharedLab();
    await lab.reset();
  });
  afterEach(() => lab.kubelet.autoRun(false));

  it('schedules and runs the pods of a workload, and is empty after a reset', async () => {
    await lab.kubelet.autoRun(true);
    await lab.create(
      node('gpu-a', { gpus: 2 }),
      workload('Deployment', 'train', { namespace: 'ml', gpus: 1, spec: { replicas: 2 } }),
    );
    await lab.sh('kubectl -n ml rollout status deployment/train --timeout=60s');
    assert.deepEqual(
      (await list('pods')).map(({ spec, status }) => `${spec.nodeName} ${status.phase}`),
      ['gpu-a Running', 'gpu-a Running'],
    );
    await lab.reset();
    assert.equal(await lab.kubectl(['get', 'nodes,pods,deployments,replicasets', '-A', '-o', 'name']), '');
  });

  it('keeps a given status, and finishes a terminating pod only when told to', async () => {
    await lab.create(node('gpu-a'), pod('holder', { on: 'gpu-a', status: { message: 'given' } }));
    await lab.kubectl(['delete', 'pod', 'holder', '--wait=false']);
    const [{ status }] = await list('pods');
    assert.deepEqual([status.phase, status.message], ['Running', 'given']);
    await lab.kubelet.autoRun(true);
    await lab.waitFor('the pod to go', async () => (await list('pods')).length === 0);
  });

  it('serves logs through the API server', async () => {
    await lab.create(node('gpu-a'), pod('train', { on: 'gpu-a' }));
    await lab.kubelet.run('default', 'train');
    lab.kubelet.setLog('default', 'train', 'main', 'one\ntwo\n');
    await assert.rejects(lab.kubectl(['logs', 'train', '--previous']), { status: 1 });
    lab.kubelet.setLog('default', 'train', 'main', 'before\n', { previous: true });
    assert.equal(await lab.kubectl(['logs', 'train', '--tail=1']), 'two\n');
    assert.equal(await lab.kubectl(['logs', 'train', '--previous']), 'before\n');
  });

  it('holds a broken cluster in which the real scheduler refuses four pods', async () => {
    await createBrokenCluster(lab);
    const pending = (await list('pods')).filter(({ spec }) => !spec.nodeName);
    assert.deepEqual(
      pending.map(({ metadata }) => metadata.name.split('-')[0]),
      ['embedder', 'finetune', 'notebook', 'pretrain'],
    );
  });

  it('gives an extra user no rights', async () => {
    await assert.rejects(labClient(lab.users.limited.kubeconfig).request('GET', '/api/v1/nodes'), { status: 403 });
  });

  it('leaves no server or folder behind when its process is killed', async () => {
    const script = `require('./test/lab').startLab({ scheduler: false, controllers: false })
      .then(({ dir, server, etcd }) => console.log(JSON.stringify({ dir, server, etcd })))`;
    const owner = spawn(process.execPath, ['--import=tsx', '-e', script], { stdio: ['ignore', 'pipe', 'inherit'] });
    const { dir, server, etcd } = JSON.parse(await once(owner.stdout, 'data'));
    const listens = (url) => {
      const socket = net.connect(Number(new URL(url).port), '127.0.0.1');
      return once(socket, 'connect')
        .then(Boolean, () => false)
        .finally(() => socket.destroy());
    };
    const remains = async () => [fs.existsSync(dir), await listens(server), await listens(etcd)];
    const before = await remains();
    owner.kill('SIGKILL');
    assert.deepEqual(before, [true, true, true]);
    await lab.waitFor('the clean-up', async () => !(await remains()).includes(true));
  });
});
