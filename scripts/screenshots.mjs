// Usage: npm run screenshots. Draws the icon, and takes the README's pictures from the packaged extension.
import { spawnSync } from 'node:child_process';
import { ensureInstalled, fail, root } from './lib/project.mjs';
import { howToInstall, missingWorkbench } from './lib/tools.mjs';

const missing = missingWorkbench();
if (missing.length) fail(howToInstall(missing));
ensureInstalled();
const args = ['--import=tsx', 'test/workbench/screenshots.ts'];
process.exitCode = spawnSync(process.execPath, args, { cwd: root, stdio: 'inherit' }).status ?? 2;
