import { between, now } from '../support/clock.mjs';

const TICK_MS = 4;

/** Runs `work`, and gives its time and the longest that the event loop went meanwhile without serving a timer. */
export async function watched(work) {
  const start = now();
  const stall = { wall: 0, cpu: 0 };
  let last = start;
  const tick = () => {
    const { wall, cpu } = between(last, (last = now()));
    Object.assign(stall, { wall: Math.max(stall.wall, wall), cpu: Math.max(stall.cpu, cpu) });
  };
  const timer = setInterval(tick, TICK_MS);
  try {
    const value = await work();
    tick();
    return { value, total: between(start, last), stall };
  } finally {
    clearInterval(timer);
  }
}
