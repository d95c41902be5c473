import { t } from '@vscode/l10n';
import { gpuCounts, isWholeCount } from './support/counts';
import { meantResource } from './support/names';
import { isSet, textOf } from './support/raw';
import { safeFix, type Rule } from './support/rule';

export const gpuRequestWithoutLimit: Rule = ({ site, found }) => {
  const { document } = site;
  if (site.partial) return [];
  // The limit may be there, under a wrong name or at a wrong depth.
  if (found.some(({ code, spoils }) => code === 'manifest/misplaced-field' && spoils === 'resources')) return [];
  const counts = gpuCounts(site);
  return counts
    .filter(({ request, limit }) => isWholeCount(request) && !isSet(limit) && !document.isUnknown(limit.path))
    .filter(({ container }) => !counts.some((it) => it.container === container && meantResource(it.resource)))
    .map(({ resource, request, limit }) => ({
      code: 'manifest/gpu-request-without-limit',
      severity: 'error',
      title: t('{0} has a request but no limit.', resource),
      explanation: t('The API server refuses a GPU request unless an equal limit goes with it.'),
      path: request.path,
      quickFixes: [
        safeFix(t('Add a limit of {0}', textOf(request)), { op: 'set', path: limit.path, value: request.value }),
      ],
    }));
};
