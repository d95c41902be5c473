import { t } from '@vscode/l10n';
import { firstSeen, lastSeen, reporterOf, timesSeen } from '../../cluster/objects/event';
import { conditionOf } from '../../cluster/objects/meta';
import { formatRef, podRef } from '../../cluster/ref';
import type { Evidence, SchedulerMessage } from '../../report/report';
import { parseFailedScheduling } from '../../scheduling/failed-scheduling';
import type { PodCase } from '../inquiry';

export function decoded(text: string): Pick<SchedulerMessage, 'text' | 'reasons' | 'preemption'> {
  const { reasons = [], preemption } = parseFailedScheduling(text) ?? {};
  return {
    text,
    reasons: reasons.map(({ nodes, text: said, meaning, filter }) => ({ nodes, text: said, meaning, filter })),
    preemption,
  };
}

/** What the scheduler has said of a pod, oldest first. Events go stale, so the pod's condition has the last word. */
export function schedulerMessages({ pod, events }: PodCase): SchedulerMessage[] {
  const messages = events
    .filter((event) => event.reason === 'FailedScheduling' && reporterOf(event) !== 'karpenter')
    .map((event): SchedulerMessage => ({
      from: 'event',
      ...decoded(event.message),
      first: firstSeen(event),
      last: lastSeen(event),
      count: timesSeen(event),
    }));
  const condition = conditionOf(pod.status, 'PodScheduled');
  const latest = condition?.status === 'False' && condition.reason !== 'SchedulingGated' && condition.message;
  if (!latest || latest === messages.at(-1)?.text) return messages;
  // The condition's time is that of the first failure, whatever its message has become since.
  const first = messages.length === 0 ? condition.lastTransitionTime : undefined;
  return [...messages, { from: 'condition', ...decoded(latest), first, count: 1 }];
}

export function messageEvidence({ pod }: PodCase, { text }: SchedulerMessage): Evidence {
  return { source: t("{0}, the scheduler's latest message", formatRef(podRef(pod))), text };
}
