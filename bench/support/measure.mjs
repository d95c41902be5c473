import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { inRoot } from '../../scripts/lib/project.mjs';

/** Runs the built command line once. The times include its start. */
export async function measureCli(folder, ...args) {
  const start = performance.now();
  const child = spawn(
    process.execPath,
    ['--require', inRoot('bench/support/usage.cjs'), inRoot('dist/cli.js'), ...args],
    {
      env: { ...process.env, KUBECONFIG: path.join(folder, 'no-kubeconfig') },
      stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
    },
  );
  const [stdout, usage, [status]] = await Promise.all([text(child.stdout), text(child.stdio[3]), once(child, 'close')]);
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0 && status !== 1) throw new Error(`gpu-doctor ${args.join(' ')} ended with status ${status}.`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(usage);
  return { stdout, seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakBytes: maxRSS * 1024 };
}
