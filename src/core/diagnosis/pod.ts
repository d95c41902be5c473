import { t } from '@vscode/l10n';
import { isTerminating, isUnscheduled, type Pod } from '../cluster/objects/pod';
import { ownersOf } from '../cluster/owners';
import { isReady, podState } from '../cluster/pod-state';
import { podRef } from '../cluster/ref';
import type { Report } from '../report/report';
import { STAGES, stuckAt } from '../report/stages';
import { finish } from './finish';
import type { Inquiry, PodCase } from './inquiry';
import { diagnoseUnscheduled } from './scheduling/unscheduled';

function summaryOf(pod: Pod): string {
  const node = pod.spec.nodeName ?? '';
  if (pod.status.phase === 'Succeeded') return t('The pod has finished without an error.');
  if (isTerminating(pod)) return t('The pod is being deleted.');
  if (isReady(pod)) return t('The pod is running and ready on {0}.', node);
  return t('The pod is scheduled to {0}, and its state is {1}.', node, podState(pod));
}

export async function diagnosePod(inquiry: Inquiry, pod: Pod): Promise<Report> {
  const { source } = inquiry;
  const ref = podRef(pod);
  const [owners, events] = await Promise.all([
    ownersOf(source, pod),
    inquiry.events({ ...ref, uid: pod.metadata.uid }),
  ]);
  const subject: PodCase = { inquiry, pod, owners, events: events.items, unseen: [events.unseen] };
  const about = { subject: ref, owner: owners.at(-1)?.ref };
  if (isUnscheduled(pod)) {
    return finish(subject, { ...about, progress: stuckAt('scheduled'), ...(await diagnoseUnscheduled(subject)) });
  }
  const passed = isReady(pod) || pod.status.phase === 'Succeeded' ? [...STAGES] : stuckAt('admitted').passed;
  return finish(subject, { ...about, summary: summaryOf(pod), findings: [], progress: { passed } });
}
