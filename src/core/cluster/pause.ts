/** Awaited between pieces of long work, so that the caller can yield or, by throwing, cancel. */
export type Pause = () => Promise<void>;

const ITEMS_PER_PIECE = 100;

/** `items.map(convert)`, with a pause now and then. */
export async function mapInPieces<T, R>(items: readonly T[], convert: (item: T) => R, pause?: Pause): Promise<R[]> {
  const results: R[] = [];
  for (const item of items) if (results.push(convert(item)) % ITEMS_PER_PIECE === 0) await pause?.();
  return results;
}
