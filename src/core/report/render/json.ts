import type { Outcome } from './outcome';
import { unicodeEscape, UNSAFE } from './view/visible';

export const SCHEMA_VERSION = 1;

function stringify(value: unknown, indent: string): string {
  return JSON.stringify(value, undefined, 2).replace(UNSAFE, unicodeEscape).replaceAll('\n', `\n${indent}`);
}

/** One report at a time: each lists every node, so together they can outgrow the longest string. */
export function* renderJson({ reports, unseen = [] }: Outcome): Generator<string> {
  yield `{\n  "schemaVersion": ${SCHEMA_VERSION},\n  "reports": [`;
  for (const [index, report] of reports.entries()) {
    yield `${index > 0 ? ',' : ''}\n    ${stringify(report, '    ')}`;
  }
  yield `${reports.length > 0 ? '\n  ' : ''}],\n  "unseen": ${stringify(unseen, '  ')}\n}\n`;
}
