import assert from 'node:assert/strict';
import { diagnose } from '../../src/core/diagnosis/diagnose';
import { connect, diagnoseLive } from '../../src/sources/live';
import { writeToEtcd } from '../lab/etcd';
import { node, pod, workload } from '../support/objects';
import { useRelay, waiting } from './live-faults-support';

const WHOLE_LIST = /^\/api\/v1\/pods\?limit=500(?!.*fieldSelector)/;

const oomKilled = {
  containerStatuses: [
    {
      name: 'main',
      image: 'trainer:1',
      restartCount: 3,
      state: { waiting: { reason: 'CrashLoopBackOff' } },
      lastState: { terminated: { reason: 'OOMKilled', exitCode: 137 } },
    },
  ],
};

describe('a cold diagnosis on a cluster of many pods', function () {
  this.timeout(120_000);
  let lab, relay;
  const { kubeconfigFor } = useRelay((parts) => ({ lab, relay } = parts));

  before(async () => {
    const gpuPod = (name, options) => pod(name, { namespace: 'cold', gpus: 1, ...options });
    await lab.create(
      node('a', { gpus: 2 }),
      node('b', { gpus: 1 }),
      node('bare', { labels: { 'nvidia.com/gpu.present': 'true' } }),
      gpuPod('dying', { on: 'a', limits: { memory: '1Gi' }, status: oomKilled }),
      gpuPod('neighbour', { namespace: 'default', on: 'a' }),
      gpuPod('healthy', { on: 'b' }),
      gpuPod('pending'),
      workload('Deployment', 'idle', { namespace: 'cold', gpus: 1, spec: { replicas: 0 } }),
    );
    const crowd = Array.from({ length: 510 }, (_, i) => waiting(`p${i}`));
    await writeToEtcd(
      lab.etcd,
      crowd.map((it) => ({ ...it, metadata: { ...it.metadata, uid: it.metadata.name } })),
    );
    await lab.waitFor("the scheduler's answer", async () =>
      (await lab.kubectl(['get', 'events', '-n', 'cold'])).includes('FailedScheduling'),
    );
  });
  after(() => lab.reset());

  for (const [subject, readsAll, expected] of [
    ['pod/dying', false, /workload\/oom-killed/],
    ['pod/healthy', false, /ready on b/],
    ['node/a', false, /nvidia.com\/gpu: 2/],
    ['deploy/idle', false, /"kind":"Deployment"/],
    ['pod/dyeing', false, /nearest name is dying/],
    ['pod/neighbour', false, /exists in the namespace default/],
    ['node/bare', true, /gpu\/not-advertised/],
    ['pod/pending', true, /held by/],
  ]) {
    it(`says the same of ${subject} as with everything loaded, from ${readsAll ? 'all' : 'some'} pods`, async () => {
      const [kind, name] = subject.split('/');
      const options = { kubeconfig: kubeconfigFor(), namespace: 'cold' };
      const cold = await diagnoseLive(options, { kind, name }).catch(String);
      assert.equal(relay.count(WHOLE_LIST) > 0, readsAll);
      assert.match(JSON.stringify(cold), expected);

      const source = await connect({ ...options, watch: false });
      const full = await diagnose(source, { kind, name, namespace: 'cold' }).catch(String);
      source.close();
      assert.deepEqual(cold, full);
    });
  }
});
