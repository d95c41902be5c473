import { deflateRawSync, inflateRawSync } from 'node:zlib';

const PAGE_CHARACTERS = 256 * 1024;

/** Holds texts that are seldom read again. They are compressed a page at a time, as neighbours are much alike. */
export class Vault {
  private readonly pages: Buffer[] = [];
  private open = '';
  private lastRead?: { page: number; text: string };

  /** Gives the way to get the text back. */
  put(text: string): () => string {
    const [page, start, end] = [this.pages.length, this.open.length, this.open.length + text.length];
    this.open += text;
    if (end >= PAGE_CHARACTERS) {
      // The copy lets go of zlib's larger buffer.
      this.pages.push(Buffer.from(deflateRawSync(this.open, { level: 1 })));
      this.open = '';
    }
    return () => this.textOf(page).slice(start, end);
  }

  private textOf(page: number): string {
    const packed = this.pages[page];
    if (!packed) return this.open;
    if (this.lastRead?.page !== page) this.lastRead = { page, text: inflateRawSync(packed).toString() };
    return this.lastRead.text;
  }
}
