import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { root } from './project.mjs';
import { findDesktopCode, hasDisplay, howToInstall, missingWorkbench } from './tools.mjs';

const DOWNLOAD_LIMIT = 180_000;

/** In a process of its own, which can be ended when the network stalls. */
function downloadDesktopCode() {
  const script = "require('@vscode/test-electron').downloadAndUnzipVSCode().then((file) => console.log('\\n' + file))";
  console.error('Trying to download VS Code.');
  const options = { cwd: root, encoding: 'utf8', timeout: DOWNLOAD_LIMIT, killSignal: 'SIGKILL' };
  const { status, stdout } = spawnSync(process.execPath, ['-e', script], options);
  const file = status === 0 && stdout.trim().split('\n').at(-1);
  return file && fs.existsSync(file) ? file : undefined;
}

/** Where the editor tier runs: `{}` for code-server, `{ desktop }` for VS Code, or `{ problem }` for nowhere. */
export function chooseEditor() {
  const missing = missingWorkbench();
  if (!missing.length && !process.env.VSCODE_PATH) return {};
  const desktop = hasDisplay() && (findDesktopCode() ?? downloadDesktopCode());
  if (desktop) return { desktop };
  const needsDesktop = 'Desktop VS Code needs a display, and VSCODE_PATH if it is installed in an unusual place.';
  return { problem: missing.length ? `${howToInstall(missing)} ${needsDesktop}` : needsDesktop };
}
