/** Is told of each item of a list as it ends, and then of the document with its items left out. */
export interface DocumentSink {
  /** `head` is the part of the list that stands before its items. */
  item(json: string, head: unknown): void;
  document(value: unknown): void;
}

/** Takes text in pieces, wherever they are cut, and never holds a whole list. Throws `BrokenText`. */
export interface Splitter {
  push(text: string): void;
  end(): void;
}
