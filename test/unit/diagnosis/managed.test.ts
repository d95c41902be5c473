import assert from 'node:assert/strict';
import { parse } from 'yaml';
import { reportOn } from '../../support/diagnosis';
import { node, ownerReference, pod, workload } from '../../support/objects';
import { gpuNode, pluginSet } from '../../support/stack';

const HELM = { annotations: { 'meta.helm.sh/release-name': 'shop' } };
const TAINTS = ['team=ml:NoSchedule'];

async function firstFix(metadata, subject = 'Pod/p') {
  const objects = [
    node('n', { gpus: 1, taints: TAINTS }),
    workload('StatefulSet', 'web', { gpus: 1, metadata }),
    pod('p', { gpus: 1, owner: 'StatefulSet/web', labels: { app: 'web' } }),
  ];
  return (await reportOn(objects, { subject })).findings[0].fixes[0];
}

describe('a fix for a managed object', () => {
  for (const [words, metadata] of [
    ['the Helm release shop', HELM],
    [
      'the Argo CD application store',
      { annotations: { ...HELM.annotations, 'argocd.argoproj.io/tracking-id': 'store:apps/StatefulSet:default/web' } },
    ],
    ["Flux's HelmRelease shop", { ...HELM, labels: { 'helm.toolkit.fluxcd.io/name': 'shop' } }],
    ["Flux's Kustomization apps", { labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps' } }],
  ]) {
    it(`leads with the change to ${words}, and keeps its command`, async () => {
      const { steps, command } = await firstFix(metadata);
      assert.ok(steps[0].text.includes(words), steps[0].text);
      assert.match(steps[0].snippet, /key: team/);
      assert.equal(command, (await firstFix({})).command);
    });
  }

  it('says it once in the report on a workload', async () => {
    const { steps } = await firstFix(HELM, 'StatefulSet/web');
    assert.equal(steps.filter(({ text }) => text?.includes('Helm release')).length, 1);
  });

  it('does not take the common instance label for a manager', async () => {
    assert.equal((await firstFix({ labels: { 'app.kubernetes.io/instance': 'shop' } })).managed, undefined);
  });

  async function pluginAdvice(metadata) {
    const report = await reportOn([gpuNode('n', { taints: TAINTS }), pluginSet({ metadata })], { subject: 'Node/n' });
    return report.findings[0].fixes[0].steps[0];
  }

  it("gives the value of NVIDIA's chart", async () => {
    const { text, snippet } = await pluginAdvice({
      ...HELM,
      labels: { 'helm.sh/chart': 'nvidia-device-plugin-0.17.0' },
    });
    assert.match(text, /put this in the chart's values/);
    assert.equal(parse(snippet).tolerations[0].key, 'team');
  });

  it('gives the field of a ClusterPolicy that owns the DaemonSet', async () => {
    const { snippet } = await pluginAdvice({ ownerReferences: [ownerReference('ClusterPolicy/main')] });
    assert.equal(parse(snippet).spec.daemonsets.tolerations[0].key, 'team');
  });
});
