import { t } from '@vscode/l10n';
import { isUnscheduled, type Pod } from '../cluster/objects/pod';
import { controllerOf, ownersOf } from '../cluster/owners';
import { isTroubled } from '../cluster/pod-state';
import type { Ref } from '../cluster/ref';
import type { Source } from '../cluster/source';
import type { Report } from '../report/report';
import { finish } from './finish';
import type { Inquiry } from './inquiry';
import { diagnosePod } from './pod';

/** The pods that a workload controls, directly or through other owners. */
export async function podsOf(source: Source, { kind, name, namespace }: Ref): Promise<Pod[]> {
  const belongs = new Map<string, boolean>();
  const pods: Pod[] = [];
  for (const pod of [...source.cluster.pods(namespace)]) {
    const direct = controllerOf(pod.metadata);
    if (!direct) continue;
    const key = `${direct.kind}/${direct.name}`;
    if (!belongs.has(key)) {
      const owners = await ownersOf(source, pod);
      belongs.set(
        key,
        owners.some(({ ref }) => ref.kind === kind && ref.name === name),
      );
    }
    if (belongs.get(key)) pods.push(pod);
  }
  return pods;
}

export async function diagnoseWorkload(inquiry: Inquiry, subject: Ref): Promise<Report> {
  const pods = await podsOf(inquiry.source, subject);
  const worst = pods.find(isUnscheduled) ?? pods.find(isTroubled);
  if (worst) return { ...(await diagnosePod(inquiry, worst)), subject, owner: undefined };
  const summary = pods.length > 0 ? t('None of its pods is in trouble.') : t('It has no pods.');
  const unseen = [inquiry.source.cluster.podCoverage(subject.namespace).unseen];
  return finish({ inquiry, unseen }, { subject, summary, findings: [] });
}
