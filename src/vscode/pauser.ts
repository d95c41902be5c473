import { setImmediate } from 'node:timers/promises';
import type { Pause } from '../core/cluster/pause';

const SLICE_MS = 15;

/** Lets the editor work now and then, and throws once the signal has aborted. */
export function pauser(signal?: AbortSignal): Pause {
  let resumed = performance.now();
  return async () => {
    if (performance.now() - resumed > SLICE_MS) {
      await setImmediate();
      resumed = performance.now();
    }
    signal?.throwIfAborted();
  };
}
