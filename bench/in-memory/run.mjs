import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { ALIASES } from '../../scripts/libraries.mjs';
import { inRoot } from '../../scripts/lib/project.mjs';

/** Bundles a file as the product is bundled, since code that tsx loads pays for each call between modules. */
export async function bundle(folder, entry) {
  const outfile = path.join(folder, `${path.parse(entry).name}.cjs`);
  await build({
    entryPoints: [inRoot(entry)],
    outfile,
    absWorkingDir: inRoot(),
    alias: ALIASES,
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node20',
  });
  return outfile;
}

/** Runs a bundle that prints JSON, in a fresh process. */
export async function outputOf(file, ...args) {
  const { stdout } = await promisify(execFile)(process.execPath, ['--expose-gc', file, ...args.map(String)]);
  return JSON.parse(stdout);
}

/** The rows of one scenario on a cluster of this many nodes. */
export async function runScenario(folder, name, nodes) {
  return outputOf(await bundle(folder, 'bench/in-memory/scenarios.mjs'), name, nodes);
}
