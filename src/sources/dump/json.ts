import { BrokenText, checkDepth, checkObjectSize } from './limits';
import type { DocumentSink, Splitter } from './splitter';

const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = Buffer.from('"\\{}[]');
/** What may stand between two documents: kubectl's own remarks, the mark of an appended file, and a code fence. */
const BETWEEN = /^(?:---|```\w*|Warning: .*|Cluster info dumped to .*)$|[\s\ufeff]/gm;

export function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw new BrokenText();
  }
}

/** Finds where the documents and their items end, and leaves the parsing to `JSON.parse`. */
export class JsonSplitter implements Splitter {
  private depth = 0;
  private inString = false;
  private escaped = false;
  /** The text since the last cut. */
  private held = '';
  /** The document so far, with a 0 in place of each item. */
  private frame = '';
  /** The depth of the array of items, while in it. */
  private itemsAt?: number;
  private head: unknown;

  constructor(private readonly sink: DocumentSink) {}

  push(text: string): void {
    let from = 0;
    const cut = (to: number): string => {
      const piece = this.held + text.slice(from, to);
      [this.held, from] = ['', to];
      return piece;
    };
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (this.inString) {
        if (this.escaped) this.escaped = false;
        else if (code === BACKSLASH) this.escaped = true;
        else if (code === QUOTE) this.inString = false;
      } else if (code === QUOTE) this.inString = this.depth > 0;
      else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
        if (this.depth <= (this.itemsAt ?? 1)) this.opens(cut(at), code === OPEN_BRACKET);
        checkDepth(++this.depth);
      } else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) {
        if (--this.depth <= (this.itemsAt ?? 0)) this.closes(cut(at + 1));
      }
    }
    this.held += text.slice(from);
    checkObjectSize(this.held.length + this.frame.length);
  }

  end(): void {
    if (this.depth > 0 || this.held.replace(BETWEEN, '')) throw new BrokenText();
  }

  private opens(before: string, isArray: boolean): void {
    if (this.depth === 0) {
      if (before.replace(BETWEEN, '')) throw new BrokenText();
      [this.itemsAt, this.head] = [isArray ? 1 : undefined, undefined];
      return;
    }
    this.frame += before.trim();
    if (isArray && this.itemsAt === undefined && /[{,]\s*"items"\s*:\s*$/.test(before.slice(-200))) {
      [this.itemsAt, this.head] = [2, parseJson(`${this.frame}0}`)];
    }
  }

  private closes(piece: string): void {
    if (this.depth < 0) throw new BrokenText();
    if (this.depth === this.itemsAt) {
      this.frame += ' 0 ';
      this.sink.item(piece, this.head);
      return;
    }
    this.frame += piece;
    this.itemsAt = undefined;
    if (this.depth > 0) return;
    const document = parseJson(this.frame);
    this.frame = '';
    this.sink.document(Array.isArray(document) ? { apiVersion: 'v1', kind: 'List', items: [] } : document);
  }
}
