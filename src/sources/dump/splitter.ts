/** Is told of each item of a list as it ends, and then of the document with its items left out. */
export interface DocumentSink {
  /** `head` is the part of the list that stands before its items. */
  item(value: unknown, head: unknown): void;
  document(value: unknown, lastLine: number): void;
}

/** Takes text in pieces, wherever they are cut, and never holds a whole list. Throws `BrokenText`, with a line of its own text. */
export interface Splitter {
  push(text: string): void;
  end(): void;
}
