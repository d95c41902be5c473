// Usage: npm run package -- [--out FILE]
import path from 'node:path';
import { parseArgs } from 'node:util';
import { build, fail, inRoot, readJson, root } from './lib/project.mjs';

const { out } = parseArgs({ options: { out: { type: 'string' } } }).values;
const { name, version } = readJson(inRoot('package.json'));

build();
const { createVSIX } = await import('@vscode/vsce');
await createVSIX({
  cwd: root,
  packagePath: out ? path.resolve(process.env.INIT_CWD ?? '.', out) : inRoot(`${name}-${version}.vsix`),
  // The bundles hold every dependency, and the README's links lead to files in the VSIX.
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
}).catch((error) => fail(`The VSIX could not be written: ${error.message}`));
