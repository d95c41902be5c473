import { isMap, isScalar, isSeq } from 'yaml';
import { isBlock, isFlow, type Entry, type Tree } from './tree';

/** The habits of a document, which new text follows. */
export interface Style {
  lineBreak: string;
  /** One level of indentation. */
  step: string;
  /** What a list's dashes are indented by under their key. */
  listStep: string;
  quote: '"' | "'";
  json: boolean;
  /** After a colon or comma in flow style. */
  gap: string;
  /** Inside the braces of a map on one line. */
  padding: string;
}

function commonest<T>(values: T[]): T | undefined {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

export function styleOf(tree: Tree, lineBreak: string): Style {
  const { root, entries, masked } = tree;
  const stepsUnder = (kind: (node: unknown) => boolean): string[] =>
    entries.flatMap((entry) => {
      const [first] = entry.children;
      if (!first || !entry.key || !kind(entry.node) || !isBlock(entry)) return [];
      return ' '.repeat(Math.max(0, tree.column(first.start) - tree.column(entry.start)));
    });
  const [first] = root.children;
  const json = isFlow(root) && first !== undefined && masked[first.start] === '"';
  const flowStep =
    isFlow(root) && first && tree.startsLine(first.start) && tree.lead(first.start).slice(tree.column(root.start));
  const step = commonest(stepsUnder(isMap)) ?? (flowStep || '  ');
  const quotes = entries.flatMap(({ node }) => (isScalar(node) && node.type?.startsWith('QUOTE') ? node.type : []));
  const braces = entries.filter((entry: Entry) => isFlow(entry) && isMap(entry.node) && entry.children.length > 0);
  return {
    lineBreak,
    step,
    listStep: commonest(stepsUnder(isSeq)) ?? step,
    quote: commonest(quotes) === 'QUOTE_SINGLE' ? "'" : '"',
    json,
    gap: json && masked[first.indicator] !== ' ' ? '' : ' ',
    padding: commonest(braces.map(({ node }) => masked[node.range[0] + 1] === ' ')) ? ' ' : '',
  };
}
