import { setImmediate } from 'node:timers/promises';

const SLICE = 500;

/** Does a little for each of very many items, and lets the editor work in between. */
export async function inSlices<T>(items: Iterable<T>, each: (item: T) => void): Promise<void> {
  let count = 0;
  for (const item of items) {
    each(item);
    if (++count % SLICE === 0) await setImmediate();
  }
}
