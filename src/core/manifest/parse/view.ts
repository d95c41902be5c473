import type { Alias, ManifestDocument, Path, Span } from '../document';
import type { Entry, Tree } from './tree';

export const shift = ({ start, end }: Span, by: number): Span => ({ start: start + by, end: end + by });

/** The entry at a path, or at as much of it as exists. */
function follow(root: Tree, path: Path): { entry: Entry; exact: boolean; contested: boolean; moved: number } {
  let entry: Entry = { node: root, start: root.start, conditional: false };
  let contested = false;
  let moved = 0;
  for (const step of path) {
    const child = entry.node.children?.get(step);
    if (!child) return { entry, exact: false, contested, moved };
    entry = child;
    moved += child.moved ?? 0;
    contested ||= child.contested === true;
  }
  return { entry, exact: true, contested, moved };
}

function someChild({ children }: Tree, test: (entry: Entry) => boolean): boolean {
  for (const entry of children?.values() ?? []) if (test(entry)) return true;
  return false;
}

const varies = ({ conditional, contested }: Entry): boolean => conditional || contested === true;
const variesWithin = (entry: Entry): boolean => varies(entry) || entry.node.open || someChild(entry.node, variesWithin);

/** The document of a tree whose text stands at `span`. */
export function documentOf(
  root: Tree,
  aliases: readonly Alias[],
  span: Span,
  comments: ManifestDocument['comments'],
): ManifestDocument {
  const offset = span.start;
  const unknown = (path: Path, within: (entry: Entry) => boolean): boolean => {
    const { entry, exact, contested } = follow(root, path);
    return contested || entry.node.open || (exact && (entry.conditional || someChild(entry.node, within)));
  };
  return {
    value: root.value,
    span,
    aliases: aliases.map((it) => ({ ...it, span: shift(it.span, offset), target: shift(it.target, offset) })),
    comments,
    locate(path) {
      const { entry, exact, moved } = follow(root, path);
      const by = offset + moved;
      return { ...(entry.key && { key: shift(entry.key, by) }), value: shift(entry.node, by), exact };
    },
    isUnknown: (path) => unknown(path, varies),
    hasUnknown: (path) => unknown(path, variesWithin),
  };
}
