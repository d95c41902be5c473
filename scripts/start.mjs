// Usage: npm start -- [ARGS]. With no arguments it diagnoses the demo cluster.
import { spawnSync } from 'node:child_process';
import os from 'node:os';
import { build, inRoot, isStale } from './lib/project.mjs';

const FOUND_PROBLEMS = 1;
const cli = inRoot('dist/cli.js');
const args = process.argv.slice(2);

if (isStale(cli)) build('libraries', 'cli');

if (args.length) {
  // npm starts scripts in the project's root, but paths in the arguments are relative to where it was called.
  const cwd = process.env.npm_lifecycle_event === 'start' ? process.env.INIT_CWD : undefined;
  const { status, signal } = spawnSync(process.execPath, [cli, ...args], { cwd, stdio: 'inherit' });
  process.exitCode = status ?? 128 + os.constants.signals[signal];
} else {
  const { status, stderr } = spawnSync(process.execPath, [cli, 'diagnose', '--demo', '-A'], {
    stdio: ['ignore', 'inherit', 'pipe'],
    encoding: 'utf8',
  });
  process.stderr.write(stderr);
  // The demo is meant to have problems. Node also exits with 1 when it crashes, but then it prints a stack.
  const ran = status === 0 || (status === FOUND_PROBLEMS && !/^\s+at /m.test(stderr));
  process.exitCode = ran ? 0 : 2;
}
