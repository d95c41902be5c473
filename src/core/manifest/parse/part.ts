import { Composer, CST, Lexer, Parser, visit, type Document } from 'yaml';
import type { ManifestDocument, Span } from '../document';
import { markInsertions } from './insertions';
import { checkDepth } from './limits';
import { mask, unmasked, type Masked } from './mask';
import { lastAtOrBefore } from './sorted';
import { buildTree, type Problem, type Tree } from './tree';

/** The text between two `---` lines, read. Offsets count from its start, so it can be used again after it moves. */
export interface Part {
  root?: Tree;
  problem?: Problem;
  comments: ManifestDocument['comments'];
  aliased: number;
}

interface Attempt extends Part {
  document?: Document.Parsed;
}

/** Scalars and merges are resolved by us, as kubectl does it. */
const OPTIONS = { schema: 'failsafe', uniqueKeys: false, merge: false, resolveKnownTags: false } as const;

function tokenize(masked: string, text: string): { tokens: CST.Token[]; comments: Part['comments'] } {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  const comments: Part['comments'] = [];
  let previous = '';
  for (const lexeme of new Lexer().lex(masked)) {
    if (lexeme.startsWith('#') && previous !== CST.SCALAR) {
      const span = { start: parser.offset, end: parser.offset + lexeme.trimEnd().length };
      comments.push({ text: text.slice(span.start + 1, span.end), span });
    }
    for (const token of parser.next(lexeme)) tokens.push(token);
    checkDepth(parser.stack.length);
    previous = lexeme;
  }
  return { tokens: [...tokens, ...parser.end()], comments };
}

function attempt(masked: Masked, text: string): Attempt {
  const { tokens, comments } = tokenize(masked.text, text);
  const [document] = new Composer(OPTIONS).compose(tokens);
  const error = document?.errors[0];
  if (error) {
    const start = Math.min(error.pos[0], Math.max(0, text.trimEnd().length - 1));
    const span = { start, end: Math.min(Math.max(error.pos[1], start + 1), text.length) };
    return { document, comments, aliased: 0, problem: { message: error.message, span } };
  }
  if (!document?.contents) return { comments, aliased: 0 };
  const { root, problem, aliased } = buildTree(document.contents, masked);
  if (problem) return { document, comments, aliased, problem };
  markInsertions(root, masked.insertions, text);
  return { document, comments, aliased, root: root.value === null ? undefined : root };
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

export function parsePart(text: string): Part {
  const masked = mask(text);
  let read = attempt(masked, text);
  if (read.problem && masked.text !== text) {
    // What looked like a tag may be a pair of braces in two different strings.
    const plain = attempt(unmasked(text), text);
    if (isTemplate(plain, masked)) read = { ...read, problem: undefined };
    else if (!plain.problem) read = plain;
  }
  const { root, problem, comments, aliased } = read;
  return { root, problem, comments, aliased };
}
