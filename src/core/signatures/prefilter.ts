const BYTE_VALUES = 256;
const WINDOW_BYTES = 4096;

interface Ordered {
  order: number;
}

/** Puts a value after those of no higher order, unless it is there. `sort` is slow on so few. */
function insert<T extends Ordered>(values: T[], value: T): void {
  if (values.includes(value)) return;
  let at = values.length;
  for (let before; at > 0 && (before = values[at - 1]) && before.order > value.order; at--) values[at] = before;
  values[at] = value;
}

/**
 * Finds which of many ASCII keys occur in a text, in any case, with one table look-up for each character however many keys
 * there are (the Aho-Corasick automaton).
 */
export class Prefilter<T extends Ordered> {
  private readonly columns = new Uint8Array(BYTE_VALUES);
  private readonly width: number;
  /** The offset of the next state's row. It is negative where a key ends. */
  private readonly moves: Int32Array;
  private readonly ends = new Map<number, T[]>();
  /** A line is a slice of its chunk, and a copy of its bytes is much faster to walk than that. */
  private readonly window = new Uint8Array(WINDOW_BYTES);
  private readonly encoder = new TextEncoder();

  constructor(entries: readonly (readonly [key: string, value: T])[]) {
    const keys = entries.map(([key]) => key).join('');
    const alphabet = [...new Set(keys)];
    alphabet.forEach((letter, at) => {
      this.columns[letter.charCodeAt(0)] = this.columns[letter.toUpperCase().charCodeAt(0)] = at + 1;
    });
    this.width = alphabet.length + 1;
    this.moves = new Int32Array((keys.length + 1) * this.width);
    let last = 0;
    for (const [key, value] of entries) {
      let state = 0;
      for (const letter of key) state = this.moves[state + alphabet.indexOf(letter) + 1] ||= last += this.width;
      this.ends.set(state, [...(this.ends.get(state) ?? []), value]);
    }
    this.link();
  }

  /** Gives each state the moves and the ends of its longest suffix. */
  private link(): void {
    const { moves, ends, width } = this;
    const queue: [state: number, suffix: number][] = [[0, 0]];
    for (const [state, suffix] of queue) {
      for (let column = 1; column < width; column++) {
        const child = moves[state + column] ?? 0;
        const fallback = state === 0 ? 0 : (moves[suffix + column] ?? 0);
        if (child === 0) {
          moves[state + column] = fallback;
          continue;
        }
        if (fallback < 0) ends.set(child, [...(ends.get(child) ?? []), ...(ends.get(-fallback) ?? [])]);
        if (ends.has(child)) moves[state + column] = -child;
        queue.push([child, Math.abs(fallback)]);
      }
    }
  }

  /** The values of the keys in the text, each once, by their order and then by their place. */
  find(text: string): T[] | undefined {
    const { moves, columns, window } = this;
    let found: T[] | undefined;
    let state = 0;
    for (let rest = text; rest !== '';) {
      const { read, written } = this.encoder.encodeInto(rest, window);
      rest = read === rest.length ? '' : rest.slice(read);
      for (let at = 0; at < written; at++) {
        state = moves[state + (columns[window[at] ?? 0] ?? 0)] ?? 0;
        if (state >= 0) continue;
        state = -state;
        for (const value of this.ends.get(state) ?? []) {
          if (found) insert(found, value);
          else found = [value];
        }
      }
    }
    return found;
  }
}
