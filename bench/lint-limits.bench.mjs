// What `gpu-doctor lint` costs on the most wasteful files that it takes, and how soon it refuses denser ones.
import assert from 'node:assert/strict';
import fs from 'node:fs/promises';
import path from 'node:path';
import { runCli } from './support/measure.mjs';

const MB = 1e6;
const CONTAINER = { name: 'main', image: 'trainer:1', resources: { limits: { 'nvidia.com/gpu': 1 } } };
const pod = (n) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name: `p${n}` }, spec: { containers: [CONTAINER] } });
const POD = `apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - ${JSON.stringify(CONTAINER)}\n`;
const list = (length) =>
  JSON.stringify({ apiVersion: 'v1', kind: 'List', items: Array.from({ length }, (_, n) => pod(n)) });

/** Each is just within a limit. */
const TAKEN = {
  'flow-style list': `${POD}x: [${'1,'.repeat(249_000)}]`,
  'brackets 150 deep': `${POD}x: [${`${'['.repeat(150)}${']'.repeat(150)},`.repeat(1650)}]`,
  aliases: `${POD}y: &a 1\nx: [${'*a,'.repeat(199_000)}]`,
  'a syntax error in each sign': POD + ']'.repeat(499_000),
  'a block of short lines': `${POD}x: |\n${' a\n'.repeat(1_390_000)}`,
  'no-break spaces': POD + `${'\u00a0'.repeat(40)}a: 1\n`.repeat(90_000),
  'JSON List of 9,000 GPU pods': list(9000),
  '9,000 GPU pods in documents': `${POD}---\n`.repeat(9000),
};

const REFUSED = {
  'flow-style list, refused': `${POD}x: [${'1,'.repeat(1_900_000)}]`,
  'JSON List, refused': list(22_000),
};

export default async function run(folder) {
  const rows = {};
  const file = path.join(folder, 'input.yaml');
  for (const [name, text] of Object.entries({ ...TAKEN, ...REFUSED })) {
    await fs.writeFile(file, text);
    const { status, cpuSeconds, peakBytes } = await runCli(folder, 'lint', file);
    assert.ok((name in REFUSED ? [2] : [0, 1]).includes(status), `"${name}" ended with status ${status}.`);
    rows[name] = {
      MB: Number((Buffer.byteLength(text) / MB).toFixed(1)),
      'CPU seconds': Number(cpuSeconds.toFixed(1)),
      'peak memory, MB': Math.round(peakBytes / MB),
    };
  }
  return rows;
}
