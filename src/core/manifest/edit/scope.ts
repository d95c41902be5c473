import type { Change, ManifestDocument, Path, Span } from '../document';
import { valueAt } from './values';

/** The stretch of text that some changes concern. It reads as `value` alone, and `changes` start from there. */
export interface Scope extends Span {
  value: unknown;
  changes: readonly Change[];
}

const ANCHOR = /[\s[{,]&[^\s&]/;

/** The stretch between a document's markers. */
function extentOf(text: string, document: ManifestDocument): Span {
  const root = document.locate([]).value;
  if (text[root.start] === '{' && text[root.start + 1] !== '{') return root;
  let start = text.startsWith('\ufeff') ? 1 : 0;
  for (const { index } of text.matchAll(/(?<=^\ufeff?)(?:---|\.\.\.)(?=\s|$)/gm)) {
    if (index > root.start) return { start, end: index };
    start = text[index] === '.' ? index + '...'.length : index;
  }
  return { start, end: text.length };
}

/** The lines of one item of a List, where they make sense alone. */
function itemScope(text: string, document: ManifestDocument, changes: readonly Change[]): Scope | undefined {
  const index = changes[0]?.path[1];
  const paths = changes.flatMap((change) => (change.op === 'move' ? [change.path, change.to] : [change.path]));
  const within = paths.every((path) => path.length > 3 && path[0] === 'items' && path[1] === index);
  if (typeof index !== 'number' || !within) return undefined;
  const placeOf = (at: number): Span & { lead?: string } => {
    const { exact, value } = document.locate(['items', at]);
    const start = text.lastIndexOf('\n', value.start) + 1;
    return { start, end: value.end, lead: exact ? text.slice(start, value.start).trim() : undefined };
  };
  const from = (root: Path): Change[] =>
    changes.map((change) => ({
      ...change,
      path: [...root, ...change.path.slice(2)],
      ...(change.op === 'move' && { to: [...root, ...change.to.slice(2)] }),
    }));
  const [{ start, end, lead }, next] = [placeOf(index), placeOf(index + 1)];
  const value = valueAt(document.value, ['items', index]);
  if (lead === '' && /^\s*\{\s*"/.test(text.slice(start, end))) return { start, end, value, changes: from([]) };
  if (lead === '-' && next.lead === '-') return { start, end: next.start, value: [value], changes: from([0]) };
  return undefined;
}

/** As little text as will do, so that an edit costs the same in a file of any length. */
export function scopeOf(text: string, document: ManifestDocument, changes: readonly Change[]): Scope {
  const extent = extentOf(text, document);
  const item = itemScope(text, document, changes);
  return item && !ANCHOR.test(text.slice(extent.start, extent.end))
    ? item
    : { ...extent, value: document.value, changes };
}
