import { t } from '@vscode/l10n';
import { podRef } from '../../cluster/ref';
import type { Finding } from '../../report/report';
import { describe, harmless } from '../../report/steps';
import type { Check } from '../check';
import { fieldEvidence } from '../evidence';
import { withFate } from '../fixes/spec-fix';

/** The last word on a Failed pod, so that one is never reported as well. */
export const failedSilently: Check = async (subject) => {
  const { phase, reason, message } = subject.pod.status;
  if (phase !== 'Failed') return [];
  const ref = podRef(subject.pod);
  const finding: Finding = {
    code: 'workload/crash',
    severity: 'error',
    confidence: 'possible',
    title: t('The pod has failed, for a reason that we do not recognise.'),
    evidence: [fieldEvidence(ref, 'status', [phase, reason, message].filter(Boolean).join(': '))],
    fixes: [harmless(t('Look at the pod'), describe(ref))],
  };
  return [await withFate(subject, finding)];
};
