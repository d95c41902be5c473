import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import * as tsx from 'tsx/cjs/api';
import { inRoot, readJson } from '../../scripts/lib/project.mjs';

const fromTests = (file) => tsx.require(`../../test/${file}.ts`, import.meta.url);

/**
 * Runs `bench/editor/NAME.mjs` in the extension host of a new code-server, and gives what it saves as `BENCH_RESULT`.
 * `onLine` hears what it logs.
 */
export async function inEditor(name, { extension = inRoot(), kubeconfig, env, onLine = console.error } = {}) {
  const { tempFolder } = fromTests('lab/processes');
  const entry = path.join(tempFolder('bench', path.join(extension, 'out')), 'index.js');
  const entryPoints = [inRoot(`bench/editor/${name}.mjs`)];
  await build({ entryPoints, outfile: entry, bundle: true, platform: 'node', external: ['vscode'] });
  const result = `${entry}.json`;
  const server = await fromTests('workbench/code-server').startCodeServer({
    kubeconfig,
    env: { ...env, BENCH_RESULT: result },
  });
  const setting = { entry, extension, folder: tempFolder('workspace'), log: onLine };
  const status = await fromTests('workbench/in-host').runInHost(server, setting).finally(server.stop);
  assert.ok(status === 0 && fs.existsSync(result), `The benchmark "${name}" failed in the editor.`);
  return readJson(result);
}
