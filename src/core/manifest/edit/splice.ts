import { isScalar } from 'yaml';
import type { Span, TextEdit } from '../document';
import { templateInTheWay, unsafeLayout } from './refusal';
import { descendants, isBlank, isBlock, isFlow, type Entry, type Tree } from './tree';
import { indent, isNested, type Writer } from './writer';

const insert = (at: number, text: string): TextEdit => ({ start: at, end: at, text });
const cut = (start: number, end: number): TextEdit => ({ start, end, text: '' });

/** Adds, replaces and removes single entries, in block and in flow style. */
export class Splicer {
  /** `earlier` is the tree before the change, which tells the comments that have been copied elsewhere since. */
  constructor(
    readonly tree: Tree,
    readonly writer: Writer,
    private readonly earlier: Tree,
  ) {}

  /** Adds after the `last` member of a map or list. */
  add(last: Entry, key: string | number, value: unknown): TextEdit[] {
    const { tree, writer } = this;
    const { parent = last } = last;
    if (isFlow(parent)) return this.addInFlow(last, key, value);
    const lines = writer.blockEntry(key, value);
    const margin = this.marginOf(last);
    if (tree.isOpenEnded(parent) || this.endsInOpenText(last)) {
      if (typeof key === 'number') throw tree.isOpenEnded(parent) ? templateInTheWay() : unsafeLayout();
      return [this.addAtTop(parent, lines, margin)];
    }
    return [insert(this.endWithComments(last), this.below(lines, margin))];
  }

  replace(entry: Entry, value: unknown, anchor = ''): TextEdit[] {
    const { tree, writer } = this;
    const { node, indicator, end } = entry;
    if (tree.isOpenEnded(entry) && (isBlank(node) || isBlock(entry))) throw templateInTheWay();
    const start = isBlank(node) ? end : node.range[0];
    const tag = anchor && `${anchor} `;
    const space = isBlank(node) ? ' ' : '';
    const inner = this.commentsToKeep({ start, end });
    if (isFlow(entry.parent) || !entry.parent) {
      if (inner.length > 0) throw unsafeLayout();
      const spread = writer.style.json && tree.startsLine(entry.start);
      const text = this.inline(writer.flow(value, spread), /^\s*/.exec(tree.lead(entry.start))?.[0] ?? '');
      return [{ start, end, text: space + tag + text }];
    }
    const margin = this.marginOf(entry);
    const quote = isScalar(node) ? /^['"]/.exec(tree.text.slice(start, end))?.[0] : undefined;
    if (!isNested(value) && !isBlock(entry) && inner.length === 0)
      return [{ start, end, text: space + tag + writer.scalar(value, quote) }];
    if (isNested(value) && !entry.key && !anchor) {
      return [{ start, end, text: space + this.inline([...inner, ...writer.block(value)], `${margin}  `) }];
    }
    const head = isNested(value) ? anchor : tag + writer.scalar(value);
    const body = entry.key ? writer.under(value) : indent(writer.block(value), '  ');
    const headEnd = tree.lineEnd(indicator);
    const sameLine = start <= headEnd;
    const from = sameLine ? tree.text.slice(0, start).trimEnd().length : indicator;
    const oneLine = end <= headEnd;
    const rest = { start: headEnd, end: oneLine ? headEnd : tree.lineEnd(end) };
    const headStop = sameLine && !oneLine ? headEnd : oneLine ? end : from;
    const comments = this.commentsToKeep({ start: oneLine ? headEnd : sameLine ? start : headEnd, end: rest.end });
    return [
      { start: from, end: headStop, text: head && ` ${head}` },
      { ...rest, text: this.below([...comments, ...body], margin) },
    ];
  }

  /** Removes an entry that has siblings. Its comments stay, unless they have moved with it. */
  remove(entry: Entry): TextEdit[] {
    const { tree } = this;
    const siblings = entry.parent?.children ?? [];
    const index = siblings.indexOf(entry);
    if (isFlow(entry.parent)) return this.removeInFlow(entry, siblings[index - 1], siblings[index + 1]);
    if (descendants(entry).some((one) => isBlank(one.node) || isBlock(one)) && tree.isOpenEnded(entry)) {
      throw templateInTheWay();
    }
    const end = tree.lineEnd(entry.end);
    const margin = this.marginOf(entry);
    const comments = this.commentsToKeep({ start: entry.start, end });
    if (comments.length > 0) return [{ start: entry.start, end, text: this.inline(comments, margin) }];
    if (!tree.startsLine(entry.start)) return [cut(entry.start, end + tree.text.slice(end).search(/\S|$/))];
    let { start } = entry;
    for (let above = tree.commentAbove(start); above && this.isCopied(above); above = tree.commentAbove(start)) {
      start = above.start;
    }
    start = tree.lineStart(start);
    return [start > 0 ? cut(tree.lineEnd(start - 1), end) : cut(0, tree.text.indexOf('\n', end) + 1)];
  }

  private addInFlow(last: Entry, key: string | number, value: unknown): TextEdit[] {
    const { tree, writer } = this;
    const ownLine = tree.startsLine(last.start);
    const lines = writer.flowEntry(key, value, ownLine && writer.style.json);
    const margin = /^\s*/.exec(tree.lead(last.start))?.[0] ?? '';
    if (!ownLine) return [insert(last.end, `,${writer.style.gap}${this.inline(lines, `${margin} `)}`)];
    const lineEnd = tree.lineEnd(last.end);
    const rest = /^\s*(,?)\s*(?:#.*)?$/.exec(tree.masked.slice(last.end, lineEnd));
    const text = this.below(lines, margin);
    if (rest?.[1]) return [insert(lineEnd, `${text},`)];
    return [insert(last.end, ','), insert(rest ? lineEnd : last.end, text)];
  }

  private removeInFlow(entry: Entry, previous: Entry | undefined, next: Entry | undefined): TextEdit[] {
    const { tree } = this;
    const whole = next ? cut(entry.start, next.start) : cut(previous?.end ?? entry.start, entry.end);
    const comments = this.commentsToKeep(whole);
    if (comments.length === 0) return [whole];
    const margin = this.marginOf(entry);
    const text = this.inline(comments, margin) + this.writer.style.lineBreak + margin;
    if (next) return [{ ...whole, text }];
    const comma = /^\s*,/.exec(tree.masked.slice(entry.end))?.[0] ?? '';
    return [{ start: whole.start, end: whole.end + comma.length, text: ` ${text}` }];
  }

  /** Before all that a template may add, or leave out. */
  private addAtTop(map: Entry, lines: string[], margin: string): TextEdit {
    const { tree } = this;
    const start = map.children[0]?.start ?? map.start;
    if (map.parent && tree.startsLine(start)) return insert(tree.lineEnd(map.indicator), this.below(lines, margin));
    return insert(start, this.inline(lines, margin) + this.writer.style.lineBreak + margin);
  }

  /** A line break after a `|` text at the very end of a file would become part of that text. */
  private endsInOpenText(entry: Entry): boolean {
    const token = descendants(entry).at(-1)?.node.srcToken;
    return token?.type === 'block-scalar' && !this.tree.text.includes('\n', entry.end);
  }

  /** The comments below an entry that are indented further than it still belong to it. */
  private endWithComments(entry: Entry): number {
    const { tree } = this;
    let end = tree.lineEnd(entry.end);
    for (const comment of tree.comments.filter(({ start }) => start > end)) {
      if (tree.text.slice(end, comment.start).trim() || tree.column(comment.start) <= tree.column(entry.start)) break;
      end = tree.lineEnd(comment.start);
    }
    return end;
  }

  private isCopied(comment: Span): boolean {
    const words = this.tree.text.slice(comment.start, comment.end);
    const count = ({ comments, text }: Tree): number =>
      comments.filter(({ start, end }) => text.slice(start, end) === words).length;
    return count(this.tree) > count(this.earlier);
  }

  private commentsToKeep(span: Span): string[] {
    const kept = this.tree.commentsWithin(span).filter((comment) => !this.isCopied(comment));
    return kept.map(({ start, end }) => this.tree.text.slice(start, end));
  }

  private marginOf(entry: Entry): string {
    return ' '.repeat(this.tree.column(entry.start));
  }

  /** Lines to put at the end of a line. */
  private below(lines: string[], margin: string): string {
    return indent(lines, margin)
      .map((line) => this.writer.style.lineBreak + line)
      .join('');
  }

  /** Lines of which the first goes on in the middle of a line. */
  private inline([first = '', ...rest]: string[], margin: string): string {
    return first + this.below(rest, margin);
  }
}
