import type { Pause } from '../cluster/pause';
import { formatRef, podRef, type Ref } from '../cluster/ref';
import type { Source } from '../cluster/source';
import { loadDevices } from '../devices/load';
import type { Code } from '../report/catalogue';
import type { Report, Severity } from '../report/report';
import { Inquiry } from './inquiry';
import { diagnoseNode } from './node';
import { diagnosePod } from './pod';
import { troubledGpuNodes } from './suspects';
import { likePods, podsToSweep, workloadsToSweep } from './sweep';
import { warmUp } from './warm-up';
import { diagnoseCreation } from './workload';

export { troubledPods } from './suspects';

/** One cause on a workload's like pods, or on any number of nodes. */
export interface Problem {
  /** Stays the same while the problem lasts. */
  id: string;
  subject: Ref;
  /** The pods or nodes that have it, or the workload that lacks pods. */
  members: Ref[];
  code: Code;
  severity: Severity;
  /** As found on the first member. */
  title: string;
  /** The one node on which the workload fails. */
  suspect?: string;
}

export interface ProblemOptions {
  namespace?: string;
  pause?: Pause;
}

/** What is wrong in a cluster, errors first. */
export async function findProblems(source: Source, { namespace, pause }: ProblemOptions = {}): Promise<Problem[]> {
  const inquiry = new Inquiry(source, { sweep: true, findingsOnly: true, pause });
  if (pause) await warmUp(source.cluster, pause);
  await inquiry.once('devices', () => loadDevices(source));
  const problems = new Map<string, Problem>();
  const add = ({ subject, owner, findings: [cause], comparison }: Report, members: Ref[]): void => {
    if (!cause || cause.severity === 'info') return;
    const { code, severity, title } = cause;
    const id = subject.kind === 'Node' ? `nodes ${code}` : `${formatRef(owner ?? subject)} ${code}`;
    const suspect = code === 'hardware/suspect-node' ? comparison?.suspect : undefined;
    const known = problems.get(id);
    if (known) known.members.push(...members);
    else problems.set(id, { id, subject: owner ?? subject, members, code, severity, title, suspect });
  };
  await pause?.();
  for (const node of troubledGpuNodes(source.cluster)) {
    await pause?.();
    const report = await diagnoseNode(inquiry, node);
    add(report, [report.subject]);
  }
  await pause?.();
  for (const pods of likePods(await podsToSweep(inquiry, namespace))) {
    await pause?.();
    if (pods[0]) add(await diagnosePod(inquiry, pods[0]), pods.map(podRef));
  }
  for (const owner of await workloadsToSweep(inquiry, namespace)) {
    await pause?.();
    const report = await diagnoseCreation(inquiry, owner);
    if (report) add(report, [owner.ref]);
  }
  return [...problems.values()].sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
}
