import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tempFolder } from '../lab/processes';
import { pod } from '../support/objects';
import { healthyNode } from './support';

/** Reads this of every process on the machine, and leaves out those that end meanwhile. */
const ofProcesses = (read) =>
  fs.readdirSync('/proc').flatMap((pid) => {
    try {
      return /^\d+$/.test(pid) ? [read(`/proc/${pid}`)] : [];
    } catch {
      return [];
    }
  });

describe('the real node', () => {
  it('asks no registry for an image that it lacks', async () => {
    const { lab, untilEvent, diagnose } = await healthyNode();
    await lab.create(pod('pull-1', { containers: [{ name: 'main', image: 'registry.invalid/absent:1' }] }));
    await untilEvent('pull', 'Failed');
    assert.match(
      await lab.kubectl(['events', '--for=pod/pull-1']),
      /proxyconnect tcp: dial tcp 127\.0\.0\.1:\d+: connect: connection refused/,
    );
    assert.equal((await diagnose('pod/pull-1')).findings[0].code, 'workload/image-pull');
  });

  it('runs unprivileged beside another, and leaves nothing behind when its process is killed', async () => {
    const { lab, node, readyPod } = await healthyNode();
    const script = `process.umask(0o077);
      require('./test/lab/real-node').startRealNode(process.env.KUBECONFIG, 'gpu-b').then(({ dir }) => console.log(dir))`;
    const owner = spawn(process.execPath, ['--import=tsx', '-e', script], {
      env: { ...lab.env, TMPDIR: tempFolder('private') },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    try {
      const dir = String(await once(owner.stdout, 'data')).trim();
      await lab.create(pod('guest', { nodeName: 'gpu-b', labels: { app: 'guest' } }));
      await readyPod('guest');
      const describe = (at) => ({
        user: fs.readlinkSync(`${at}/ns/user`),
        name: fs.readFileSync(`${at}/comm`, 'utf8').trim(),
        uid: fs.statSync(at).uid,
        mounts: fs.readFileSync(`${at}/mountinfo`, 'utf8').includes(dir),
      });
      const { user } = ofProcesses(describe).find(({ name, mounts }) => name === 'kubelet' && mounts);
      const inside = () => ofProcesses(describe).filter((it) => it.user === user);
      assert.ok(['containerd', 'pause'].every((wanted) => inside().some(({ name }) => name === wanted)));
      assert.ok(!fs.readFileSync('/proc/self/mountinfo', 'utf8').includes(dir));
      assert.deepEqual([...new Set(inside().map(({ uid }) => uid))], [200_000]);

      owner.kill('SIGKILL');
      await lab.waitFor('the clean-up', () => !fs.existsSync(dir) && !inside().some(({ mounts }) => mounts));
      assert.match(await node.sh('ctr --namespace k8s.io tasks list'), /RUNNING/);
    } finally {
      owner.kill('SIGKILL');
      await lab.sh('kubectl delete node gpu-b; kubectl delete pods -A --field-selector spec.nodeName=gpu-b --force');
    }
  });
});
