import { ignoreComment } from '../directives';
import type { Manifest, TextEdit } from '../document';
import type { ManifestFinding } from '../result';

/** Puts the comment that silences a finding on a line of its own above it. */
export function ignoreEdit({ text }: Manifest, finding: ManifestFinding): TextEdit {
  const start = text.slice(0, finding.span.start).lastIndexOf('\n') + 1;
  const indent = /^ */.exec(text.slice(start, finding.span.start))?.[0] ?? '';
  const lineBreak = text.includes('\r\n') ? '\r\n' : '\n';
  return { start, end: start, text: indent + ignoreComment(finding) + lineBreak };
}
