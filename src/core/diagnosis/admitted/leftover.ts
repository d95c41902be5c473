import { lastSeen } from '../../cluster/objects/event';
import { isTerminating, type ContainerStatus, type Pod } from '../../cluster/objects/pod';
import { allStatuses, isReady } from '../../cluster/pod-state';
import type { Fix } from '../../report/fix';
import type { Finding } from '../../report/report';
import { withTool } from '../../signatures/remedies';
import { nodeNameOf } from '../check';
import type { PodCase } from '../inquiry';
import { fateOf } from '../peers';
import { refusalOf } from './refusal';

const SHUTDOWN = /^(Shutdown|NodeShutdown|NodeLost)\b|^Terminated .*shut(ting )?down/;

/** The status of a container that the kubelet no longer finds, as after a restart of the node. */
export function lostContainer(pod: Pod): ContainerStatus | undefined {
  return allStatuses(pod).find(({ state }) => /^(ContainerStatus)?Unknown$/.test(state?.terminated?.reason ?? ''));
}

/** Whether a pod died as pods do when their node restarts, and not of a fault or an eviction worth reading about. */
export async function leftByReboot(subject: PodCase): Promise<boolean> {
  const { pod, inquiry } = subject;
  const { phase, reason = '', message = '' } = pod.status;
  if (phase !== 'Failed' || isTerminating(pod)) return false;
  if (SHUTDOWN.test(`${reason} ${message}`)) return true;
  const refusal = refusalOf(subject);
  if (!refusal) return reason === '' && lostContainer(pod) !== undefined;
  if (refusal.code === 'admission/no-healthy-devices') return true;
  // Other refusals have everyday causes too, so a reboot in the pod's lifetime must be on record.
  const { items } = await inquiry.events({ kind: 'Node', name: nodeNameOf(subject) });
  const born = Date.parse(pod.metadata.creationTimestamp ?? '');
  return items.some((event) => event.reason === 'Rebooted' && Date.parse(lastSeen(event) ?? '') >= born);
}

export async function runningReplacement(subject: PodCase): Promise<Pod | undefined> {
  const fate = await fateOf(subject);
  return fate.is === 'replaced' && fate.by && isReady(fate.by) ? fate.by : undefined;
}

/** A reboot seldom leaves one dead pod, so the fix that deletes this one leads to the clean-up of its node. */
export async function withCleanUp(subject: PodCase, findings: Finding[]): Promise<Finding[]> {
  if (findings.length === 0 || !(await leftByReboot(subject)) || !(await runningReplacement(subject))) return findings;
  const deletesIt = ({ steps }: Fix): boolean =>
    steps.some((step) => step.action === 'delete' && step.target.name === subject.pod.metadata.name);
  const guided = (fix: Fix): Fix => (deletesIt(fix) ? withTool(fix, 'cleanUpDeadPods', nodeNameOf(subject)) : fix);
  return findings.map((finding) => ({ ...finding, fixes: finding.fixes.map(guided) }));
}
