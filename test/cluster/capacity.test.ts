import assert from 'node:assert/strict';
import { sharedLab } from '../lab';
import { node, pod, workload } from '../support/objects';
import { boundPods, refusedPod, reportsOf } from './support';

describe('quota and preemption on a real control plane', function () {
  this.timeout(60_000);
  let lab;
  before(async () => (lab = await sharedLab()));
  beforeEach(async () => {
    await lab.reset();
    await lab.create(node('gpu', { gpus: 4 }));
  });

  const causeOf = (subject, title) =>
    lab.waitFor(`${title} on ${subject}`, async () => {
      const [cause] = (await reportsOf(lab, 'diagnose', subject))[0].findings;
      return title.test(cause?.title ?? '') && cause;
    });
  const rule = (kind, spec) => ({ apiVersion: 'v1', kind, metadata: { name: 'team', namespace: 'default' }, spec });

  it('names each refusal in turn, and each printed fix ends it', async () => {
    await lab.create(
      rule('LimitRange', { limits: [{ type: 'Container', max: { memory: '8Gi' } }] }),
      rule('ResourceQuota', { hard: { 'requests.nvidia.com/gpu': '1', 'limits.cpu': '8' } }),
    );
    await lab.waitFor(
      'the quota to be counted',
      async () => (await lab.request('GET', '/api/v1/namespaces/default/resourcequotas/team')).status.used,
    );
    await lab.create(workload('Deployment', 'capped', { gpus: 2, limits: { memory: '24Gi' } }));
    for (const title of [/LimitRange team .* at most 8Gi/, /must set limits.cpu/, /team allows 1 of .* needs 2/]) {
      await lab.sh((await causeOf('deployment/capped', title)).fixes[0].command);
    }
    const [{ spec }] = await boundPods(lab, 'capped');
    assert.deepEqual(spec.containers[0].resources.limits, { cpu: '2', memory: '8Gi', 'nvidia.com/gpu': '1' });
  });

  it('offers a priority that preempts, and then names the victim', async () => {
    await lab.create(
      { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name: 'urgent' }, value: 100 },
      pod('sweep', {
        labels: { app: 'sweep' },
        gpus: 4,
        metadata: { finalizers: ['example.com/hold'] },
        terminationGracePeriodSeconds: 600,
      }),
    );
    await boundPods(lab, 'sweep');
    await lab.create(pod('eval', { labels: { app: 'eval' }, gpus: 4 }));
    await refusedPod(lab, 'eval');
    const fix = (await causeOf('pod/eval', /held by default\/sweep/)).fixes.at(-1);
    assert.deepEqual([fix.title, fix.verified], ['Use the PriorityClass urgent', true]);
    await lab.sh(fix.command);
    const cause = await causeOf('pod/eval', /nominated to gpu, and waits for default\/sweep/);
    assert.deepEqual([cause.code, cause.confidence], ['scheduling/preempting', 'certain']);
  });
});
