import { t } from '@vscode/l10n';
import { namespaceOf } from '../../cluster/objects/pod';
import type { Finding } from '../../report/report';
import { advice, harmless, inspect } from '../../report/steps';
import { allowSlowStart } from '../../signatures/remedies';
import { eventEvidence } from '../evidence';
import type { PodCase } from '../inquiry';
import { logExhibits, type Failure } from './failure';

function titleOf({ container, exit, blame, log }: Failure): string {
  if (blame === 'peer')
    return t('Container {0} failed after it lost contact with another process of its job.', container);
  if (exit.exitCode === 0)
    return t('Container {0} ends without an error, and its restart policy starts it again.', container);
  return log
    ? t('Container {0} fails, and we do not recognise the cause in its log.', container)
    : t('Container {0} fails, and there is no log to tell us why.', container);
}

/** All that can be said of a crash that no signature explains. */
export function unrecognisedCrash({ pod, events }: PodCase, failure: Failure): Finding {
  const { container, status, exit, log, line } = failure;
  const previous = status.state?.terminated ? [] : ['--previous'];
  const readLog = inspect(namespaceOf(pod), 'logs', `pod/${pod.metadata.name}`, '-c', container, ...previous);
  const quoted = line ?? log?.analysis.tail.findLast(({ text }) => text.trim());
  const finding: Finding = {
    code: 'workload/crash',
    severity: 'error',
    confidence: 'possible',
    title: titleOf(failure),
    evidence: log && quoted ? [{ source: log.title, text: quoted.text }] : [],
    fixes: [harmless(t('Read the whole log'), readLog)],
    exhibits: logExhibits(failure),
  };
  const probe = events.findLast(
    ({ reason, message }) => reason === 'Killing' && message.includes(`${container} failed`),
  );
  if (probe && [0, 137, 143].includes(exit.exitCode ?? 0)) {
    return {
      ...finding,
      confidence: 'likely',
      title: t('The kubelet restarts container {0} because it fails its liveness or startup probe.', container),
      evidence: [eventEvidence(probe), ...finding.evidence],
      fixes: [allowSlowStart(), ...finding.fixes],
    };
  }
  if (exit.exitCode !== 0) return finding;
  const once = advice(t('Run work that ends as a Job, or as a pod with restartPolicy: OnFailure.'));
  return { ...finding, confidence: 'likely', fixes: [harmless(t('Let the program end'), once), ...finding.fixes] };
}
