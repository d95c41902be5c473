import { t } from '@vscode/l10n';
import type { Code } from '../report/catalogue';
import type { Span, TextEdit } from './document';
import { applyEdits, editsFor } from './edit';
import { scopeOf } from './edit/scope';
import { lint, type LintOptions } from './lint';
import { withLineFeeds } from './parse/line-breaks';
import type { LintResult, ManifestFinding, QuickFix } from './result';

export type Chooser = (finding: ManifestFinding) => QuickFix | undefined;

export interface Fixed {
  text: string;
  /** Their spans are into the text as it was when each was fixed. */
  applied: ManifestFinding[];
  /** The chosen fixes that could not be made. Their spans are into `text`. */
  refused: { finding: ManifestFinding; reason: string }[];
  /** What `text` lints as. */
  result: LintResult;
}

export const safeOnly: Chooser = ({ quickFixes }) => quickFixes.find(({ safe }) => safe);

/** The best fix for findings with one of these codes, safe or not, and the safe one for the others. */
export function safeAnd(codes: readonly Code[]): Chooser {
  return (finding) => (codes.includes(finding.code) ? finding.quickFixes[0] : safeOnly(finding));
}

/** Lints, fixes and lints again until nothing changes. */
export function fixAll(text: string, options: LintOptions, choose: Chooser): Fixed {
  const applied: ManifestFinding[] = [];
  /** Each fix is made once, so that one which does not mend its finding cannot go on for ever. */
  const made = new Set<string>();
  let { previous } = options;
  for (;;) {
    const result = lint(text, { ...options, previous });
    const lines = withLineFeeds(text);
    const refused: Fixed['refused'] = [];
    // One fix a document, or item of a List, in each round: it may move or mend what the next would change.
    const round = new Map<Span, TextEdit[]>();
    for (const finding of result.findings) {
      const document = finding.site?.document;
      const fix = document && choose(finding);
      if (!fix) continue;
      const scope = scopeOf(lines, document, fix.changes);
      if ([...round.keys()].some(({ start, end }) => start < scope.end && scope.start < end)) continue;
      const outcome = editsFor(result.manifest, document, fix.changes);
      const identity = JSON.stringify([result.manifest.documents.indexOf(document), finding.title, fix.changes]);
      const removes = fix.changes.every(({ op }) => op === 'remove');
      if ('refused' in outcome) refused.push({ finding, reason: outcome.refused });
      else if (outcome.edits.length === 0 || (made.has(identity) && !removes)) {
        refused.push({ finding, reason: t('The fix does not mend this finding. Make the change by hand.') });
      } else {
        made.add(identity);
        round.set(scope, outcome.edits);
        applied.push(finding);
      }
    }
    if (round.size === 0) return { text, applied, refused, result };
    previous = result;
    text = applyEdits(text, [...round.values()].flat());
  }
}
