import { t } from '@vscode/l10n';
import { UserError } from '../../cluster/user-error';

/** More than the API server takes in one request. */
const MAX_MEBIBYTES = 4;
export const MAX_DEPTH = 200;
const MAX_ALIASED_VALUES = 200_000;

export function checkSize(text: string): void {
  if (text.length <= MAX_MEBIBYTES * 2 ** 20) return;
  throw new UserError(t('The file is larger than {0} MiB, so it is not checked. Split it up.', MAX_MEBIBYTES));
}

export function checkDepth(depth: number): void {
  if (depth <= MAX_DEPTH) return;
  throw new UserError(t('The YAML is nested more than {0} levels deep, so it is not checked.', MAX_DEPTH));
}

export function checkAliased(values: number): void {
  if (values <= MAX_ALIASED_VALUES) return;
  throw new UserError(t('The YAML aliases expand to more than {0} values, so it is not checked.', MAX_ALIASED_VALUES));
}
