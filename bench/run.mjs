// Usage: npm run bench -- [NAME...]. Each NAME.bench.mjs in this folder is one benchmark.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { build, fail, inRoot } from '../scripts/lib/project.mjs';

const SUFFIX = '.bench.mjs';

const known = fs
  .readdirSync(inRoot('bench'))
  .flatMap((file) => (file.endsWith(SUFFIX) ? path.basename(file, SUFFIX) : []));
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.find((name) => !known.includes(name));
if (unknown) fail(`There is no benchmark "${unknown}". The benchmarks are ${known.join(', ')}.`);

build('libraries', 'cli');
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-doctor-bench-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

console.log(`Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`);
for (const name of names) {
  const { default: run } = await import(`./${name}${SUFFIX}`);
  console.log(`\n${name}, at a load of ${os.loadavg()[0].toFixed(1)}`);
  console.table(await run(folder));
}
