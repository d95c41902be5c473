import { t } from '@vscode/l10n';
import { conditionOf } from '../../cluster/objects/meta';
import type { Owner } from '../../cluster/owners';
import type { Finding } from '../../report/report';
import { advice, describe, harmless } from '../../report/steps';
import { conditionEvidence } from '../evidence';

/** A Job that has given up, where no pod is left to show why. */
export function failedJob({ ref, kind, object }: Owner): Finding[] {
  const failed = conditionOf(object?.status, 'Failed');
  if (kind !== 'Job' || failed?.status !== 'True') return [];
  const how = t('Run it again with restartPolicy: Never, so that failed pods and their logs are kept.');
  return [
    {
      code: 'workload/crash',
      severity: 'error',
      confidence: 'possible',
      title: t('The Job has failed, and no pod is left that shows why.'),
      evidence: [conditionEvidence(ref, failed)],
      fixes: [harmless(t('Keep the evidence next time'), advice(how), describe(ref))],
    },
  ];
}
