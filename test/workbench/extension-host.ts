import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Mocha from 'mocha';

/** VS Code calls this in the extension host. The bundled tests lie beside this file. */
export async function run(): Promise<void> {
  // The host swallows a rejection that nobody handles, and the test that caused it would pass.
  const stray = new Set<unknown>();
  process.on('unhandledRejection', (reason) => stray.add(reason));

  const mocha = new Mocha({ timeout: 60_000, color: false, grep: process.env.TEST_GREP, forbidOnly: !!process.env.CI });
  mocha.addFile(path.join(__dirname, 'tests.js'));
  const stats = await new Promise((resolve) => {
    const runner = mocha.run(() => resolve(runner.stats));
  });
  await nextTurn();

  for (const reason of stray) console.log(`Unhandled rejection: ${reason?.stack ?? reason}`);
  const failures = stats.failures + stray.size;
  fs.writeFileSync(process.env.TEST_RESULT, JSON.stringify({ ...stats, failures }));
  if (failures) throw new Error(`${failures} failed.`);
}
