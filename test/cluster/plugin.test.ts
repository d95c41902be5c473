import assert from 'node:assert/strict';
import { applyPlan } from '../../src/actions/apply/apply';
import { planFix } from '../../src/actions/apply/plan';
import { connect } from '../../src/sources/live';
import { writerFor } from '../../src/sources/live/writer';
import { sharedLab } from '../lab';
import { workload } from '../support/objects';
import { gpuNode, NVML_MISSING, PLUGIN, pluginSet } from '../support/stack';
import { boundPods, livePods, refusedPod, reportsOf } from './support';

describe("a fix for the device plugin's DaemonSet, pasted into a shell", function () {
  this.timeout(60_000);
  let lab;
  before(async () => (lab = await sharedLab()));
  beforeEach(async () => {
    await lab.reset();
    await lab.kubelet.autoRun(true);
  });
  after(() => lab.kubelet.autoRun(false));

  const runningPlugin = (test = () => true) =>
    lab.waitFor('the plugin to run', async () =>
      (await livePods(lab, 'plugin')).find((pod) => pod.status.phase === 'Running' && test(pod)),
    );

  async function reportOnWaiting(app) {
    const { metadata } = await refusedPod(lab, app);
    return (await reportsOf(lab, 'diagnose', `pod/${metadata.name}`))[0];
  }

  async function applyFix(fix) {
    const source = await connect({ kubeconfig: lab.kubeconfig, watch: true });
    try {
      const access = { source, writer: writerFor(source, () => undefined) };
      assert.equal((await applyPlan(access, await planFix(source, fix))).failure, undefined);
    } finally {
      source.close();
    }
  }

  it('gives a plugin under runc the class, from its log', async () => {
    await lab.create(gpuNode(), pluginSet(), workload('Deployment', 'needs-runtime', { gpus: 1 }));
    const { metadata } = await runningPlugin();
    lab.kubelet.setLog(metadata.namespace, metadata.name, PLUGIN, NVML_MISSING);
    const { findings, logs } = await reportOnWaiting('needs-runtime');
    assert.equal(findings[0].code, 'plugin/nvml-not-found');
    assert.equal(logs[0].log.pod, metadata.name);

    await lab.sh(findings[0].fixes[0].command);
    // The API server admits this pod only if the fix has created the class too.
    const { spec } = await runningPlugin((pod) => pod.metadata.name !== metadata.name);
    assert.equal(spec.runtimeClassName, 'nvidia');
  });

  for (const [way, carryOut] of [
    ['the command', (fix) => lab.sh(fix.command)],
    ['Apply', (fix) => applyFix(fix)],
  ]) {
    it(`leaves the only GPU to a pod that has the class, by ${way}`, async () => {
      await lab.create(gpuNode(), pluginSet(), workload('Deployment', 'infer', { gpus: 1 }));
      const { metadata } = await runningPlugin();
      lab.kubelet.setLog(metadata.namespace, metadata.name, PLUGIN, NVML_MISSING);
      await carryOut((await reportOnWaiting('infer')).findings[0].fixes[0]);

      await runningPlugin((pod) => pod.spec.runtimeClassName === 'nvidia');
      const gpus = { 'nvidia.com/gpu': '1' };
      await lab.request('PATCH', '/api/v1/nodes/n/status', { status: { capacity: gpus, allocatable: gpus } });
      const pods = await boundPods(lab, 'infer');
      assert.deepEqual(
        pods.map(({ spec }) => spec.runtimeClassName),
        ['nvidia'],
      );
    });
  }

  it('lets a plugin past a taint and a selector', async () => {
    await lab.create(
      gpuNode('n', { taints: ['team=ml:NoSchedule'] }),
      pluginSet({ nodeSelector: { gpu: 'on' }, tolerations: [{ key: 'keep', operator: 'Exists' }] }),
      workload('Deployment', 'needs-plugin', { gpus: 1, tolerations: [{ key: 'team', operator: 'Exists' }] }),
    );
    const { findings } = await reportOnWaiting('needs-plugin');
    assert.equal(findings[0].code, 'plugin/not-on-node');

    await lab.sh(findings[0].fixes[0].command);
    const { spec } = await runningPlugin();
    assert.ok(spec.tolerations.some(({ key }) => key === 'keep'));
  });
});
