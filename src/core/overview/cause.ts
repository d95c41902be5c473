import { t } from '@vscode/l10n';
import type { Problem } from '../diagnosis/problems';
import { CATALOGUE } from '../report/catalogue';
import { doubted } from '../report/render/view/words';

/** A problem's cause in a few words. A guess is never a plain statement. */
export function causeName({ code, confidence, alternatives = [] }: Problem): string {
  const names = [...new Set([code, ...alternatives])].map((each) => CATALOGUE[each].name());
  return names.length > 1 ? t('Cause unclear: {0}', names.join(' / ')) : doubted(names.join(), confidence);
}

export function causeTitle({ title, confidence }: Problem): string {
  return doubted(title, confidence);
}
