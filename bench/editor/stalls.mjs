import { PerformanceObserver } from 'node:perf_hooks';
import { between, longer, NO_TIME, now } from '../support/clock.mjs';

const TICK_MS = 4;

/**
 * Runs `work`. Gives its time, the longest that the event loop went meanwhile without serving a timer, and the longest
 * pause of the garbage collector.
 */
export async function watched(work) {
  const start = now();
  let stall = NO_TIME;
  let last = start;
  const tick = () => (stall = longer(stall, between(last, (last = now()))));
  let collection = 0;
  const observer = new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) collection = Math.max(collection, duration);
  });
  observer.observe({ type: 'gc' });
  const timer = setInterval(tick, TICK_MS);
  try {
    const value = await work();
    tick();
    return { value, total: between(start, last), stall, collection };
  } finally {
    clearInterval(timer);
    observer.disconnect();
  }
}
