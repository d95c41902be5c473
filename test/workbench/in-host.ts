import path from 'node:path';
import { inRoot } from '../../scripts/lib/project.mjs';

/** What the workbench logs on every start. */
const CHATTER =
  /^(Resolv\w+ connection|Creating a socket|\[reconnection|\[Service Worker|\w+ (fetching )?additional builtin|Canceled$)/;

/**
 * Opens a new code-server's page on an extension's folder, whose extension host calls `run` of the file `entry`. Resolves to the
 * exit status. The file must lie inside that folder, since VS Code gives the extension's own API object only to those.
 */
export async function runInHost(
  { page, base },
  { entry, folder, extension = inRoot(), log = console.log },
): Promise<number> {
  const remote = (file) => `vscode-remote://${new URL(base).host}${file}`;
  const payload = JSON.stringify([
    ['extensionDevelopmentPath', remote(path.resolve(extension))],
    ['extensionTestsPath', remote(entry)],
  ]);
  let exit;
  const exited = new Promise<number>((resolve) => (exit = resolve));
  await page.exposeFunction('codeAutomationExit', exit);
  await page.exposeFunction('codeAutomationLog', (_level, args) => CHATTER.test(args[0]) || log(...args));
  await page.goto(`${base}/?${new URLSearchParams({ folder, payload })}`);
  return exited;
}
