import { stripVTControlCharacters } from 'node:util';

/** Enough to tell lines apart, and short of where a quoted line is cut. */
const TELLING = 160;

const squeeze = (text: string): string => stripVTControlCharacters(text).replace(/[\s\p{Cc}]+/gu, '');

/**
 * The index of a quoted line in the whole log. Its number counts within a tail, so the line is there or further
 * down, unless the log has lost its start since. The quote may lack the log's colours and wrapping.
 */
export function findLine(lines: readonly string[], quote: { line: number; text: string }): number | undefined {
  const part = quote.text.replace(/^…|…$/g, '').slice(0, TELLING);
  const forms = [part, JSON.stringify(part).slice(1, -1)].map(squeeze);
  const holds = (line: string): boolean => {
    const plain = squeeze(line);
    return forms.some((form) => plain.includes(form));
  };
  const below = lines.findIndex((line, index) => index >= quote.line - 1 && holds(line));
  const found = below >= 0 ? below : lines.slice(0, quote.line).findLastIndex(holds);
  return found >= 0 ? found : undefined;
}
