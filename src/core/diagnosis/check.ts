import type { Node } from '../cluster/objects/node';
import type { Pod } from '../cluster/objects/pod';
import { ownersOf } from '../cluster/owners';
import { podRef } from '../cluster/ref';
import type { Finding } from '../report/report';
import { withEditableOwner } from './fixes/custom-owner';
import type { PodCase, Probe } from './inquiry';

/** Looks at a pod that has a node. It returns nothing where the fault is not its own kind, else root cause first. */
export type Check = (subject: PodCase) => Finding[] | Promise<Finding[]>;

/** The case of a pod. Its gaps go to the probe that asks. */
export async function openCase({ inquiry, unseen }: Probe, pod: Pod): Promise<PodCase> {
  const [owners, events] = await Promise.all([
    ownersOf(inquiry.source, pod).then((found) => withEditableOwner(inquiry.source, found)),
    inquiry.events({ ...podRef(pod), uid: pod.metadata.uid }),
  ]);
  unseen.push(events.unseen);
  return { inquiry, unseen, pod, owners, events: events.items };
}

export function nodeNameOf({ pod }: Pick<PodCase, 'pod'>): string {
  return pod.spec.nodeName ?? '';
}

export function nodeOf(subject: PodCase): Node | undefined {
  return subject.inquiry.source.cluster.node(nodeNameOf(subject));
}

/** Adds whole sentences to a finding's explanation. */
export function explained(finding: Finding, ...sentences: (string | undefined)[]): Finding {
  return { ...finding, explanation: [finding.explanation, ...sentences].filter(Boolean).join(' ') || undefined };
}
