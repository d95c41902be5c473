// How fast `gpu-doctor logs` reads, and in how much memory.
import assert from 'node:assert/strict';
import fs from 'node:fs/promises';
import path from 'node:path';
import { measureCli } from './support/measure.mjs';

const MB = 1e6;
const LAST_LINE = '\n[9000.000001] NVRM: Xid (PCI:0000:3b:00): 79, pid=4242, GPU has fallen off the bus.\n';

const time = (n) => new Date(Date.UTC(2026, 0, 15) + n * 20).toISOString();
const step = (n) =>
  `${time(n)} INFO [rank${n % 8}] step ${n} loss=${(1 / (n + 1)).toFixed(6)} lr=3.0e-05 tokens/s=${40_000 + (n % 977)}`;

/** What a training job and its node print when all is well, with words that failures use too. */
const ORDINARY = [
  ...Array(12).fill(step),
  (n) =>
    `${time(n)} INFO GPU ${n % 8} memory: ${60_000 + (n % 999)} MiB allocated, CUDA graphs on, error rate 0.0${n % 97}`,
  (n) => `trainer-${n % 8}:71:208 [${n % 8}] NCCL INFO Channel 0${n % 8}/0 : 3[3] -> 4[4] via P2P/CUMEM`,
  (n) => `\x1b[32mEpoch 3\x1b[0m: ${n % 100}%|█████▍    | ${n % 5000}/5000 [12:04<09:51, 3.81it/s]`,
  (n) =>
    `${time(n)} stdout F {"level":"info","msg":"checkpoint shard written","path":"/data/run-7/${n}.pt","failed":0}`,
  (n) =>
    `I0115 ${time(n).slice(11, 23)}000       1 reflector.go:${n % 900}] Watch close - *v1.Node total 9 items received`,
];

const FAULTS = [
  (n) =>
    `[${n}.000001] NVRM: Xid (PCI:0000:${10 + (n % 8)}:00): 13, pid=${n}, name=python, Graphics Exception: ESR 0x${n}`,
  (n) => `${time(n)} torch.OutOfMemoryError: CUDA out of memory. Tried to allocate ${n % 999}.00 MiB.`,
  (n) => `${time(n)} Failed to initialize NVML: Unknown Error`,
];

const linesOf = (kinds) => (n) => `${kinds[n % kinds.length](n)}\n`;

const LOGS = {
  'training log': { size: 500 * MB, piece: linesOf(ORDINARY) },
  'every line matches': { size: 100 * MB, piece: linesOf(FAULTS) },
  'one huge line': { size: 500 * MB, piece: (n) => `NVRM: Xid (PCI:${n} CUDA error failed to ${' '.repeat(200)}` },
};

async function* generate({ size, piece }) {
  for (let written = 0, n = 0; written < size;) {
    const block = Buffer.from(Array.from({ length: 5000 }, () => piece(n++)).join(''));
    written += block.length;
    yield block;
  }
  yield LAST_LINE;
}

export default async function run(folder) {
  const rows = {};
  const file = path.join(folder, 'input.log');
  for (const [name, log] of Object.entries(LOGS)) {
    await fs.writeFile(file, generate(log));
    const megabytes = (await fs.stat(file)).size / MB;
    const { stdout, seconds, cpuSeconds, peakBytes } = await measureCli(folder, 'logs', file, '-o', 'json');
    assert.match(stdout, /fallen off the bus/, `The fault at the end of "${name}" was missed.`);
    rows[name] = {
      MB: Math.round(megabytes),
      seconds: Number(seconds.toFixed(1)),
      'MB/s': Math.round(megabytes / seconds),
      'CPU seconds': Number(cpuSeconds.toFixed(1)),
      'MB/CPU second': Math.round(megabytes / cpuSeconds),
      'peak memory, MB': Math.round(peakBytes / MB),
    };
  }
  await fs.rm(file);
  return rows;
}
