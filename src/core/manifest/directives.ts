import type { Code } from '../report/catalogue';
import type { Finding, Severity } from '../report/report';
import type { Manifest, ManifestDocument } from './document';

export type Level = Severity | 'off';

/** A comment that sets the level of some rules, or of all, for one line or for its whole document. */
export interface Directive {
  level: Level;
  codes: string[];
  line?: number;
}

const DIRECTIVE = /(?:^|#)\s*gpu-doctor:\s*(ignore|info|warning|error)(?:\s+([\w/-]+(?:\s*,\s*[\w/-]+)*))?(?=\s|$)/;

/** Silences the finding when it ends the finding's line, or stands alone above it. */
export function ignoreComment({ code }: Pick<Finding, 'code'>): string {
  return `# gpu-doctor: ignore ${code}`;
}

export function directivesIn(manifest: Manifest, document: ManifestDocument): Directive[] {
  const { text } = manifest;
  return document.comments.flatMap(({ text: comment, span }): Directive[] => {
    const [, verb, listed] = DIRECTIVE.exec(comment) ?? [];
    if (!verb) return [];
    const level = verb === 'ignore' ? 'off' : (verb as Severity);
    const codes = (listed?.split(',') ?? []).map((code) => code.trim().replace(/^(manifest\/)?/, 'manifest/'));
    if (span.start <= document.locate([]).value.start) return [{ level, codes }];
    const alone = /^[\s#]*$/.test(text.slice(span.start - manifest.rangeOf(span).start.column + 1, span.start));
    const nextContent = /^[ \t]*[^\s#]/gm;
    nextContent.lastIndex = span.end;
    const start = alone ? (nextContent.exec(text)?.index ?? span.start) : span.start;
    return [{ level, codes, line: manifest.rangeOf({ start, end: start }).start.line }];
  });
}

/** The last directive wins, so one for a line wins over one for the document. */
export function levelIn(directives: readonly Directive[], code: Code, line: number): Level | undefined {
  return directives.findLast((it) => (it.line ?? line) === line && (it.codes.length === 0 || it.codes.includes(code)))
    ?.level;
}
