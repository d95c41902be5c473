// Usage: npm run build -- [client] [cli] [extension] [webview] [--sourcemap] [--watch]
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { ensureInstalled, fail, root } from './lib/project.mjs';
import { licencesFor } from './licences.mjs';

const forNode = {
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  // Optional native speed-ups of `ws`, which the Kubernetes client brings along.
  external: ['vscode', 'bufferutil', 'utf-8-validate'],
  // An `import()` of an external module becomes a lazy `require`, the only way to reach `vscode`.
  supported: { 'dynamic-import': false },
};

const CLIENT = '@kubernetes/client-node/dist/config.js';

/** The client is larger than all the rest and is needed only to connect, so it gets a file of its own. */
const clientApart = {
  name: 'client-apart',
  setup: (build) =>
    build.onResolve({ filter: /^@kubernetes\/client-node/ }, ({ path: name, kind }) =>
      name === CLIENT && kind !== 'entry-point' ? { path: './kubernetes-client.js', external: true } : undefined,
    ),
};

const TARGETS = {
  client: { ...forNode, entryPoints: [CLIENT], outfile: 'dist/kubernetes-client.js' },
  cli: { ...forNode, entryPoints: ['src/cli/main.ts'], outfile: 'dist/cli.js' },
  extension: { ...forNode, entryPoints: ['src/vscode/extension.ts'], outfile: 'dist/extension.js' },
  webview: {
    platform: 'browser',
    format: 'iife',
    target: 'es2022',
    entryPoints: ['src/webview/main.tsx'],
    outfile: 'dist/webview/report.js',
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
  },
};

/** Renames the file into place, so that a program started during a build never reads half of it. */
function writeOutput({ path: file, contents, text }) {
  const executable = file === path.join(root, TARGETS.cli.outfile);
  const shebang = executable && !text.startsWith('#!') ? '#!/usr/bin/env node\n' : '';
  const partial = `${file}.${process.pid}.tmp`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(partial, shebang ? shebang + text : contents, { mode: executable ? 0o755 : 0o644 });
  fs.renameSync(partial, file);
}

const writeOutputs = {
  name: 'write-outputs',
  setup: (build) =>
    build.onEnd(({ outputFiles = [], metafile }) => {
      outputFiles.forEach(writeOutput);
      if (metafile) writeOutput(licencesFor(build.initialOptions.outfile, metafile));
    }),
};

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { sourcemap: { type: 'boolean' }, watch: { type: 'boolean' } },
});
const names = positionals.length ? positionals : Object.keys(TARGETS);
const unknown = names.find((name) => !Object.hasOwn(TARGETS, name));
if (unknown) fail(`There is no target "${unknown}". The targets are ${Object.keys(TARGETS).join(', ')}.`);

ensureInstalled();
const esbuild = await import('esbuild');

const optionsOf = (name) => ({
  ...TARGETS[name],
  absWorkingDir: root,
  bundle: true,
  minify: !flags.sourcemap,
  sourcemap: flags.sourcemap,
  write: false,
  metafile: true,
  logLevel: flags.watch ? 'info' : 'warning',
  plugins: [clientApart, writeOutputs],
});

if (flags.watch) {
  for (const name of names) await (await esbuild.context(optionsOf(name))).watch();
} else {
  const results = await Promise.allSettled(names.map((name) => esbuild.build(optionsOf(name))));
  const failed = names.filter((_, index) => results[index].status === 'rejected');
  if (failed.length) {
    console.error(`Not built: ${failed.join(', ')}.`);
    process.exitCode = 1;
  }
}
