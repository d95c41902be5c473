import { visit } from 'yaml';
import type { Span } from '../document';
import { attempt, type Attempt, type Reading } from './attempt';
import { mask, unmasked, type Masked } from './mask';
import { reread, type Base } from './reread';
import { lastAtOrBefore } from './sorted';

/** The text between two `---` lines, read. Offsets count from its start, so it can be used again after it moves. */
export interface Part extends Reading {
  /** The latest text of this part that the next can be read against. */
  base?: Base;
}

/** Whether a tag stands outside strings and comments, so that the text is not meant to be YAML yet. */
function isTemplate({ document, comments }: Attempt, { tags }: Masked): boolean {
  if (tags.length === 0) return false;
  const inert: Span[] = comments.map(({ span }) => span);
  visit(document ?? null, {
    Scalar(_, { type, range }) {
      if (range && type !== 'PLAIN') inert.push({ start: range[0], end: range[1] });
    },
  });
  inert.sort((a, b) => a.start - b.start);
  return tags.some((offset) => offset >= (inert[lastAtOrBefore(inert, offset, ({ start }) => start)]?.end ?? 0));
}

function readWhole(masked: Masked, text: string): Reading & { asMasked: boolean } {
  const read = attempt(masked, text);
  if (read.problem && masked.text !== text) {
    // What looked like a tag may be a pair of braces in two different strings.
    const plain = attempt(unmasked(text), text);
    if (isTemplate(plain, masked)) return { ...read, problem: undefined, asMasked: true };
    if (!plain.problem) return { ...plain, asMasked: false };
  }
  return { ...read, asMasked: true };
}

/** With the `base` of an earlier text, only the entries that differ are parsed, where that gives the same. */
export function parsePart(text: string, base?: Base): Part {
  const masked = mask(text);
  const linesAreFixed = !masked.branches && masked.insertions.length === 0;
  const partly = base && linesAreFixed ? reread(base, masked.text, text) : undefined;
  const { root, problem, comments, aliased, aliases, asMasked } = partly
    ? { ...partly, asMasked: true }
    : readWhole(masked, text);
  if (root && asMasked && linesAreFixed && aliased === 0) base = { masked: masked.text, text, root, comments };
  return { root, problem, comments, aliased, aliases, base };
}
