import { t } from '@vscode/l10n';
import { fieldAt, formatPath, isSet, keyOf } from './support/raw';
import { removal } from './support/refusals';
import { suggestion, type Rule } from './support/rule';
import { strays } from './support/strays';

export const misplacedField: Rule = ({ site }) =>
  strays(site).map((stray) => {
    const { path, to, field } = stray;
    const key = keyOf(stray);
    const occupant = to && fieldAt(site.document, to);
    const clashes = occupant && isSet(occupant) && typeof occupant.value !== 'object';
    const move =
      to && !clashes && suggestion(t('Move {0} to {1}', key, formatPath(to.slice(0, -1))), { op: 'move', path, to });
    return {
      code: 'manifest/misplaced-field',
      severity: 'error',
      title:
        field === 'resources'
          ? t("{0} is at the wrong depth: a GPU is requested in a container's resources.limits.", key)
          : t('{0} is at the wrong depth: it belongs in {1}.', key, formatPath(to?.slice(0, -1) ?? [])),
      explanation: t('Where it stands, the API server refuses it or drops it without a word.'),
      path,
      spoils: field,
      quickFixes: move ? [move] : [removal(stray)],
    };
  });
