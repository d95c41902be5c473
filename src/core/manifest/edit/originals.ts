import { isAlias } from 'yaml';
import { childAt, descendants, isFlow, type Entry, type Tree } from './tree';
import { entriesOf } from './values';
import type { Original } from './writer';

function linesOf(tree: Tree, entry: Entry, newKey: string | undefined): string[] {
  const { text } = tree;
  const flow = isFlow(entry.parent);
  const above: string[] = [];
  if (!flow && tree.startsLine(entry.start)) {
    for (let comment = tree.commentAbove(entry.start); comment; comment = tree.commentAbove(comment.start)) {
      if (tree.column(comment.start) !== tree.column(entry.start)) break;
      above.unshift(text.slice(comment.start, comment.end));
    }
  }
  const end = flow ? entry.end : tree.lineEnd(entry.end);
  const source = newKey && entry.key ? newKey + text.slice(entry.key.end, end) : text.slice(entry.start, end);
  const margin = new RegExp(`^[ \\t]{0,${tree.column(entry.start)}}`);
  return [...above, ...source.split(/\r?\n/).map((line) => line.replace(margin, ''))];
}

/**
 * The text of an entry and of all within it, to be used again where it moves. `renamed` gives its key there.
 * Text with an anchor or alias could mean something else in another place, so it is left out.
 */
export function originalsOf(
  tree: Tree,
  entry: Entry,
  value: unknown,
  renamed?: { name: string; text: string },
): Original[] {
  const inner = entriesOf(value).flatMap(([key, member]) => {
    const child = childAt(entry, key);
    return child ? originalsOf(tree, child, member) : [];
  });
  if (descendants(entry).some(({ node }) => isAlias(node) || node.anchor)) return inner;
  const key = entry.key && (renamed?.name ?? entry.key.name);
  return [{ key, value, lines: linesOf(tree, entry, renamed?.text), flow: isFlow(entry.parent) }, ...inner];
}
