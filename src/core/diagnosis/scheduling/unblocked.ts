import { t } from '@vscode/l10n';
import { podRef } from '../../cluster/ref';
import type { Evidence, Finding } from '../../report/report';
import { advice, describe, harmless, inspect } from '../../report/steps';
import { someOf } from '../../report/words';
import { fieldEvidence } from '../evidence';
import type { PodCase } from '../inquiry';
import type { Candidate } from './placement';

/** The pod is unscheduled although the model places it. `said` is the scheduler's latest message. */
export function fitsNow({ pod }: PodCase, fitting: readonly Candidate[], said: Evidence | undefined): Finding {
  const nodes = someOf(fitting.map(({ node }) => node.metadata.name));
  return {
    code: 'scheduling/fits-now',
    severity: 'warning',
    confidence: 'likely',
    title: t('The pod is still unscheduled, but it fits {0} now.', nodes),
    explanation: said
      ? t('Room may have come free since the scheduler last tried. If it stays so, the scheduler has rules of its own.')
      : t('The scheduler has not answered for this pod yet. If it stays so, the scheduler may be down.'),
    evidence: [
      { source: t('Scheduler model'), text: t('Every default filter passes on {0}.', nodes) },
      ...(said ? [said] : []),
    ],
    fixes: [
      harmless(t('Wait: the scheduler tries again within five minutes'), describe(podRef(pod))),
      harmless(
        t('If it still waits, check the scheduler'),
        advice(t('Its configuration can add node affinity or extenders, which the API does not show.')),
        inspect('kube-system', 'get', 'pods', '-l', 'component=kube-scheduler'),
      ),
    ],
  };
}

/** Too little could be seen for either the model or the scheduler's message to name a cause. */
export function undetermined({ pod }: PodCase, nearest: Candidate | undefined, said: Evidence | undefined): Finding {
  const doubts = (nearest?.doubts ?? []).map(({ why }) => ({ source: t('Scheduler model'), text: why }));
  return {
    code: 'scheduling/undetermined',
    severity: 'warning',
    confidence: 'possible',
    title: t('The pod is not scheduled, and what could be seen does not show why.'),
    evidence: [said ?? fieldEvidence(podRef(pod), 'status.phase', pod.status.phase ?? 'Pending'), ...doubts],
    fixes: [harmless(t('Diagnose again with what could not be seen'), describe(podRef(pod)))],
  };
}
