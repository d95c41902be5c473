import assert from 'node:assert/strict';
import { connect } from '../../src/sources/live';
import { sharedLab } from '../lab';
import { event, reportOn } from '../support/diagnosis';
import { workload } from '../support/objects';
import { KUEUE_WORKLOADS } from '../support/queues';
import { gpuNode, NVML_MISSING, operand, PLUGIN, pluginSet } from '../support/stack';
import { WAYS } from './fix-ways';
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
      const { ok, said } = await WAYS.Apply(lab, source, fix);
      assert.ok(ok, said);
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

  it("never replaces the toolkit's variables in a policy that the diagnosis could not read", async () => {
    const plugin = operand('plugin', PLUGIN, { state: 'creating', runtimeClassName: 'nvidia' });
    const seen = [
      gpuNode('n', { labels: { 'microk8s.io/cluster': 'true' } }),
      operand('toolkit', 'nvidia-container-toolkit-ctr'),
      plugin,
      event('Pod/plugin-n', 'FailedCreatePodSandBox', 'no runtime for "nvidia" is configured', {
        namespace: 'kube-system',
      }),
    ];
    const { command } = (await reportOn(seen, { subject: 'Node/n' })).findings[0].fixes[0];
    const names = { kind: 'ClusterPolicy', plural: 'clusterpolicies' };
    const versions = [{ ...KUEUE_WORKLOADS.spec.versions[0], name: 'v1' }];
    const definitions = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
    await lab.request('POST', definitions, {
      ...KUEUE_WORKLOADS,
      metadata: { name: 'clusterpolicies.nvidia.com' },
      spec: { group: 'nvidia.com', scope: 'Cluster', names, versions },
    });
    try {
      await lab.sh('kubectl wait --for=condition=Established crd/clusterpolicies.nvidia.com');
      const policies = '/apis/nvidia.com/v1/clusterpolicies';
      const metadata = { name: 'cluster-policy' };
      await lab.request('POST', policies, {
        apiVersion: 'nvidia.com/v1',
        kind: names.kind,
        metadata,
        spec: { toolkit: {} },
      });
      const variables = async () => (await lab.request('GET', `${policies}/cluster-policy`)).spec.toolkit.env;
      await lab.sh(command);
      assert.equal((await variables()).length, 3);

      const own = [{ name: 'KEEP', value: '1' }];
      await lab.sh(
        `kubectl patch clusterpolicy/cluster-policy --type merge -p '${JSON.stringify({ spec: { toolkit: { env: own } } })}'`,
      );
      await assert.rejects(lab.sh(command));
      assert.deepEqual(await variables(), own);
    } finally {
      await lab.sh('kubectl delete crd/clusterpolicies.nvidia.com');
    }
  });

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
