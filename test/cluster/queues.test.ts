import assert from 'node:assert/strict';
import { sharedLab } from '../lab';
import { node, pod, workload } from '../support/objects';
import { KUEUE_WORKLOADS, kueueWorkload, queuedJob } from '../support/queues';
import { boundPods, livePods, reportsOf } from './support';

const CRD = KUEUE_WORKLOADS.metadata.name;

describe('a wait before the filters', function () {
  this.timeout(60_000);
  let lab;
  before(async () => (lab = await sharedLab()));
  beforeEach(async () => {
    await lab.reset();
    await lab.create(node('gpu', { gpus: 2 }));
  });
  after(() =>
    lab.kubectl([
      'delete',
      `crd/${CRD}`,
      'clusterrole/jobs-only',
      'clusterrolebinding/jobs-only',
      '--ignore-not-found',
    ]),
  );

  const causeOf = (subject, code) =>
    lab.waitFor(`${code} on ${subject}`, async () =>
      (await reportsOf(lab, 'diagnose', subject))[0].findings.find((it) => it.code === code),
    );

  it('ends when the gate is removed as printed', async () => {
    await lab.create(
      pod('gated', { labels: { app: 'gated' }, gpus: 1, schedulingGates: [{ name: 'example.com/data' }] }),
    );
    await lab.sh((await causeOf('pod/gated', 'scheduling/gated')).fixes[1].command);
    assert.equal((await boundPods(lab, 'gated'))[0].spec.nodeName, 'gpu');
  });

  it("ends when the scheduler's name is corrected as printed", async () => {
    await lab.create(workload('Deployment', 'typo', { gpus: 1, schedulerName: 'default-schedular' }));
    await lab.sh((await causeOf('deployment/typo', 'scheduling/no-scheduler')).fixes[0].command);
    // The old pod stays until the new one is ready, and nothing runs it here.
    const bound = await lab.waitFor('a bound pod', async () =>
      (await livePods(lab, 'typo')).find((it) => it.spec.nodeName),
    );
    assert.equal(bound.spec.schedulerName, 'default-scheduler');
  });

  it('tells a Workload that is not installed from one that is there and one that is forbidden', async () => {
    const [job] = await lab.create(queuedJob('held'));
    const report = async (...args) => (await reportsOf(lab, 'diagnose', 'job/held', ...args))[0];
    const absent = await report();
    assert.match(absent.findings[0].title, /made no Workload/);
    assert.deepEqual(absent.unseen, []);

    await lab.kubectl(['create', '-f', '-'], JSON.stringify(KUEUE_WORKLOADS));
    await lab.kubectl(['wait', '--for=condition=Established', `crd/${CRD}`]);
    const held = kueueWorkload('Job/held', "LocalQueue team doesn't exist");
    held.metadata.ownerReferences[0].uid = job.metadata.uid;
    await lab.request('POST', '/apis/kueue.x-k8s.io/v1beta1/namespaces/default/workloads', held);
    assert.match((await report()).findings[0].title, /no LocalQueue team/);

    await lab.kubectl(['create', 'clusterrole', 'jobs-only', '--verb=get,list', '--resource=nodes,pods,events,jobs']);
    await lab.kubectl(['create', 'clusterrolebinding', 'jobs-only', '--clusterrole=jobs-only', '--user=limited']);
    const forbidden = await report('--kubeconfig', lab.users.limited.kubeconfig);
    assert.deepEqual([forbidden.findings[0].code, forbidden.findings[0].confidence], ['scheduling/queued', 'likely']);
    assert.match(JSON.stringify(forbidden.unseen), /workloads\.kueue\.x-k8s\.io/);
  });
});
