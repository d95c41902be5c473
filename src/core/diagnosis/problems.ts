import { isUnscheduled, type Pod } from '../cluster/objects/pod';
import { apparentOwner } from '../cluster/owners';
import { podState } from '../cluster/pod-state';
import { formatRef, podRef, type Ref } from '../cluster/ref';
import type { Source } from '../cluster/source';
import type { Code } from '../report/catalogue';
import type { Report, Severity } from '../report/report';
import { groupBy } from '../scheduling/listings';
import { Inquiry } from './inquiry';
import { diagnoseNode } from './node';
import { diagnosePod } from './pod';
import { likenessOf } from './scheduling/placement';
import { troubledGpuNodes, troubledGpuPods } from './suspects';

export { troubledPods } from './suspects';

/** One cause on a workload's like pods, or on any number of nodes. */
export interface Problem {
  /** Stays the same while the problem lasts. */
  id: string;
  subject: Ref;
  /** The pods or nodes that have it. */
  members: Ref[];
  code: Code;
  severity: Severity;
  /** As found on the first member. */
  title: string;
}

export interface ProblemOptions {
  namespace?: string;
  /** Awaited between pieces of work, so that the caller can yield or, by throwing, cancel. */
  pause?: () => Promise<void>;
}

/** Pods with the same key have the same cause, so one of them is diagnosed for all. */
function likePods(pod: Pod): string {
  const owner = formatRef(apparentOwner(pod) ?? podRef(pod));
  return isUnscheduled(pod) ? `${owner} ${likenessOf(pod)}` : `${owner} ${pod.spec.nodeName ?? ''} ${podState(pod)}`;
}

/** What is wrong in a cluster, errors first. */
export async function findProblems(source: Source, { namespace, pause }: ProblemOptions = {}): Promise<Problem[]> {
  const inquiry = new Inquiry(source, true);
  const problems = new Map<string, Problem>();
  const add = ({ subject, owner, findings: [cause] }: Report, members: Ref[]): void => {
    if (!cause || cause.severity === 'info') return;
    const { code, severity, title } = cause;
    const id = subject.kind === 'Node' ? `nodes ${code}` : `${formatRef(owner ?? subject)} ${code}`;
    const known = problems.get(id);
    if (known) known.members.push(...members);
    else problems.set(id, { id, subject: owner ?? subject, members, code, severity, title });
  };
  for (const node of troubledGpuNodes(source.cluster)) {
    await pause?.();
    const report = await diagnoseNode(inquiry, node);
    add(report, [report.subject]);
  }
  for (const pods of groupBy(troubledGpuPods(source.cluster, namespace), likePods).values()) {
    await pause?.();
    if (pods[0]) add(await diagnosePod(inquiry, pods[0]), pods.map(podRef));
  }
  return [...problems.values()].sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
}
