import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const SLIPPED_MANIFEST = `apiVersion: v1
kind: Pod
metadata: { name: trainer }
spec:
  containers:
    - { name: main, image: trainer, resources: { requests: { nvidia.com/gpu: 1 } } }
`;
export const XID_LOG = '[812.004211] NVRM: Xid (PCI:0000:3b:00): 79, pid=4242, GPU has fallen off the bus.\n';

/** Runs the built command line for a suite, each time in a new folder and with no kubeconfig. */
export function useCli() {
  let scratch;
  before(() => {
    execFileSync(process.execPath, ['scripts/build.mjs', 'cli']);
    scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-doctor-docs-'));
  });
  after(() => fs.rmSync(scratch, { recursive: true }));

  return (args, { input = '', files = {} } = {}) => {
    const cwd = fs.mkdtempSync(path.join(scratch, 'run-'));
    for (const [name, content] of Object.entries<string | Buffer>(files)) {
      fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
      fs.writeFileSync(path.join(cwd, name), content);
    }
    const options = { cwd, env: { HOME: cwd, KUBECONFIG: path.join(cwd, 'no-kubeconfig') }, maxBuffer: Infinity };
    return new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) => {
      const child = execFile(process.execPath, [path.resolve('dist/cli.js'), ...args], options, (_, stdout, stderr) =>
        resolve({ status: child.exitCode, stdout, stderr }),
      );
      // A command that reads no input may end before it is written.
      child.stdin.on('error', () => undefined).end(input);
    });
  };
}
