import { t } from '@vscode/l10n';
import { gpuConditions, gpuHealthTaints } from '../../cluster/node-health';
import type { Node } from '../../cluster/objects/node';
import type { Fix } from '../../report/fix';
import type { Evidence, Finding } from '../../report/report';
import { changeSpec } from '../fixes/change-spec';
import type { PodCase } from '../inquiry';
import { nvidiaClass } from './fixes/nvidia-runtime';
import { inspectNode } from './inspect';

async function classForPod(subject: PodCase): Promise<Fix> {
  const { className } = await nvidiaClass(subject);
  const edit = changeSpec(subject.pod, subject.owners, (spec) => ({ ...spec, runtimeClassName: className }));
  const when = t('Unless nvidia is the default runtime, the pod would otherwise start without its GPU.');
  return {
    title: t('If you gave the plugin the class, give this pod runtimeClassName: {0} too', className),
    steps: edit.steps,
    risk: { level: edit.recreates ? 'medium' : 'low', text: [when, ...edit.effects].join(' ') },
  };
}

/** Carries a node's broken chain up to the pod that waits: what the scheduler `said`, and what the pod must change. */
export async function withPodsPart(subject: PodCase, finding: Finding, said: Evidence | undefined): Promise<Finding> {
  if (!finding.exhibits?.chain) return finding;
  const needsClass = finding.code === 'plugin/nvml-not-found' && !subject.pod.spec.runtimeClassName;
  return {
    ...finding,
    evidence: [...finding.evidence, ...(said ? [said] : [])],
    fixes: [...finding.fixes, ...(needsClass ? [await classForPod(subject)] : [])],
  };
}

/** Why a node was cordoned or tainted, where its stack shows it: lifting that would put the pod on a faulty GPU. */
export async function faultsBehindFence(subject: PodCase, node: Node, told: readonly Finding[]): Promise<Finding[]> {
  const tainted = told.some(({ code }) => code === 'scheduling/untolerated-taint') && gpuConditions(node).length > 0;
  if (!node.spec.unschedulable && !tainted && gpuHealthTaints(node).length === 0) return [];
  const { findings } = await inspectNode(subject, node);
  return findings.filter(({ code, severity }) => severity !== 'info' && !told.some((it) => it.code === code));
}
