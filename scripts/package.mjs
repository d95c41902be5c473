// Usage: npm run package -- [--out FILE] [--base-url URL]
import path from 'node:path';
import { parseArgs } from 'node:util';
import { build, fail, inRoot, readJson, root } from './lib/project.mjs';

const options = { out: { type: 'string' }, 'base-url': { type: 'string' } };
const { out, 'base-url': baseUrl } = parseArgs({ options }).values;
if (baseUrl !== undefined && !baseUrl.startsWith('https://')) fail('The base URL must start with https://.');
const { name, version } = readJson(inRoot('package.json'));

build();
const { createVSIX } = await import('@vscode/vsce');
await createVSIX({
  cwd: root,
  packagePath: out ? path.resolve(process.env.INIT_CWD ?? '.', out) : inRoot(`${name}-${version}.vsix`),
  // The bundles hold every dependency.
  dependencies: false,
  allowMissingRepository: true,
  // The README's links and images stay relative, to files in the VSIX, until they have an address on the web.
  rewriteRelativeLinks: baseUrl !== undefined,
  baseContentUrl: baseUrl,
}).catch((error) => fail(`The VSIX could not be written: ${error.message}`));
