// Runs the test files named as arguments in a real extension host. `npm test -- editor` starts it.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runTests } from '@vscode/test-electron';
import * as esbuild from 'esbuild';
import { chooseEditor } from '../../scripts/lib/editor.mjs';
import { inRoot, readJson } from '../../scripts/lib/project.mjs';
import { missingControlPlane } from '../../scripts/lib/tools.mjs';
import { startLab } from '../lab';
import { tempFolder } from '../lab/processes';
import { clusterEnvironment, startCodeServer } from './code-server';
import { runInHost } from './in-host';

const TIME_LIMIT = Number(process.env.TEST_TIME_LIMIT ?? 300) * 1000;
const root = path.resolve(inRoot());

/** Lets a bundled test find its fixtures from `__dirname`, as the tests of other tiers do. */
const keepDirname = {
  name: 'keep-dirname',
  setup(build) {
    build.onLoad({ filter: /[\\/]test[\\/].*\.ts$/ }, ({ path: file }) => ({
      contents: `const __dirname = ${JSON.stringify(path.dirname(file))};${fs.readFileSync(file, 'utf8')}`,
      loader: 'ts',
    }));
  },
};

async function bundle(files: string[]): Promise<string> {
  const out = tempFolder('editor', inRoot('out'));
  const options = { bundle: true, platform: 'node', external: ['vscode', 'mocha'], logLevel: 'error' } as const;
  const contents = files.map((file) => `require(${JSON.stringify(path.resolve(file))});`).join('\n');
  const entry = path.join(out, 'index.js');
  await esbuild.build({ ...options, entryPoints: [path.join(__dirname, 'extension-host.ts')], outfile: entry });
  await esbuild.build({
    ...options,
    stdin: { contents, resolveDir: root },
    outfile: path.join(out, 'tests.js'),
    supported: { 'dynamic-import': false },
    plugins: [keepDirname],
  });
  return entry;
}

async function inCodeServer({ entry, folder, kubeconfig, env }): Promise<number> {
  const server = await startCodeServer({ kubeconfig, env });
  return runInHost(server, { entry, folder }).finally(server.stop);
}

function inDesktop(vscodeExecutablePath: string, { entry, folder, kubeconfig, env }): Promise<number> {
  const profile = tempFolder('code');
  return runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: root,
    extensionTestsPath: entry,
    extensionTestsEnv: { ...clusterEnvironment(profile, kubeconfig), ...env },
    launchArgs: [folder, '--disable-extensions', `--user-data-dir=${profile}`],
  });
}

async function main(files: string[]) {
  const { desktop, problem } = chooseEditor();
  if (problem) throw new Error(problem);
  const result = process.env.TEST_RESULT ?? path.join(tempFolder('result'), 'result.json');
  const [entry, lab] = await Promise.all([bundle(files), missingControlPlane().length ? undefined : startLab()]);
  await lab?.kubelet.autoRun(true);

  const { CI, TEST_GREP } = process.env;
  const env = { CI, TEST_GREP, TEST_RESULT: result, TEST_LAB: lab?.kubeconfig };
  const setting = { entry, folder: tempFolder('workspace'), kubeconfig: lab?.kubeconfig, env };
  const status = await Promise.race([desktop ? inDesktop(desktop, setting) : inCodeServer(setting), sleep(TIME_LIMIT)]);
  await lab?.stop();

  // The status alone proves nothing: it is also 0 when the host was killed, and when there were no tests.
  if (status === undefined) throw new Error(`The editor tests did not end within ${TIME_LIMIT / 1000} seconds.`);
  if (!fs.existsSync(result)) throw new Error('The extension host ended before the tests did.');
  const { passes, failures } = readJson(result);
  if (status !== 0 || failures) throw new Error('The editor tests failed.');
  if (!passes) throw new Error('No editor test ran.');
}

main(process.argv.slice(2)).then(
  () => process.exit(0),
  (error) => {
    console.error(error.message);
    process.exit(1);
  },
);
