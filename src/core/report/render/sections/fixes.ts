import { t } from '@vscode/l10n';
import type { Fix, Risk } from '../../fix';
import { dotted, line, section, toned, type Block, type Tone } from '../document';
import { fixParts, type FixPart } from '../view/fix-parts';
import { riskLabel, verifiedLabel } from '../view/words';

const RISK_TONES: Record<Risk['level'], Tone> = { none: 'faint', low: 'faint', medium: 'warning', high: 'error' };

function partBlocks(part: FixPart): Block[] {
  if (part.type === 'text') return [line(part.text)];
  const code: Block = { type: 'code', text: part.text, language: part.type === 'snippet' ? 'text' : 'sh' };
  return part.caption ? [line(toned('faint', part.caption)), code] : [code];
}

/** Everything of a fix below its title. The risk comes before the command, so that it is read first. */
export function fixBody(fix: Fix): Block[] {
  const risk = toned(RISK_TONES[fix.risk.level], riskLabel(fix.risk));
  return [
    line(...dotted(risk, fix.verified ? toned('good', verifiedLabel()) : undefined)),
    ...(fix.risk.text ? [line(fix.risk.text)] : []),
    ...fixParts(fix).flatMap(partBlocks),
  ];
}

export function fixesSection(fixes: readonly Fix[]): Block[] {
  if (fixes.length === 0) return [];
  const items = fixes.map((fix) => [line(toned('strong', fix.title)), ...fixBody(fix)]);
  return [section(t('What to do'), [{ type: 'list', style: 'numbered', items }])];
}
