// Times are pairs of milliseconds: by the wall clock, and of CPU. Other programs lengthen only the first.
import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';

const SCHEDSTAT = '/proc/thread-self/schedstat';
const perThread = fs.existsSync(SCHEDSTAT);

/** Of the main thread where Linux tells it, and otherwise of the process, with its compiler and collector threads. */
function cpuNow() {
  // Asking also has the kernel bring this thread's count up to date.
  const { user, system } = process.cpuUsage();
  return perThread ? parseInt(fs.readFileSync(SCHEDSTAT, 'utf8')) / 1e6 : (user + system) / 1000;
}

export const now = () => ({ wall: performance.now(), cpu: cpuNow() });
export const between = (start, end) => ({ wall: end.wall - start.wall, cpu: end.cpu - start.cpu });

/** Runs `work(pause)`. `stall` is its longest stretch between two pauses. */
export async function timed(work) {
  const start = now();
  const stall = { wall: 0, cpu: 0 };
  let resumed = start;
  const endStretch = () => {
    const { wall, cpu } = between(resumed, now());
    Object.assign(stall, { wall: Math.max(stall.wall, wall), cpu: Math.max(stall.cpu, cpu) });
  };
  const value = await work(async () => {
    // Like the extension, it yields only after a slice of work.
    if (performance.now() - resumed.wall < 15) return;
    endStretch();
    await setImmediate();
    resumed = now();
  });
  endStretch();
  return { value, total: between(start, now()), stall };
}

/** The median of several runs. `before` is not timed. */
export async function medianOf(runs, work, before) {
  const all = [];
  for (let run = 0; run < runs; run++) {
    await before?.(run);
    all.push(await timed(work));
  }
  const middle = (part, unit) => all.map((it) => it[part][unit]).sort((a, b) => a - b)[runs >> 1];
  const pair = (part) => ({ wall: middle(part, 'wall'), cpu: middle(part, 'cpu') });
  return { value: all.at(-1).value, total: pair('total'), stall: pair('stall') };
}

export const rowOf = ({ total, stall }) => ({
  ms: Math.round(total.wall),
  'CPU ms': Number(total.cpu.toFixed(1)),
  'stall, ms': Math.round(stall.wall),
  'stall, CPU ms': Math.round(stall.cpu),
});
