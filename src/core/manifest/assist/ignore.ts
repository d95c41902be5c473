import { ignoreComment } from '../directives';
import type { Manifest, TextEdit } from '../document';
import { lineBreakOf, withLineFeeds } from '../parse/line-breaks';
import type { ManifestFinding } from '../result';

/** Puts the comment that silences a finding on a line of its own above it. */
export function ignoreEdit({ text }: Manifest, finding: ManifestFinding): TextEdit {
  const start = withLineFeeds(text).slice(0, finding.span.start).lastIndexOf('\n') + 1;
  const indent = /^ */.exec(text.slice(start, finding.span.start))?.[0] ?? '';
  return { start, end: start, text: indent + ignoreComment(finding) + lineBreakOf(text) };
}
