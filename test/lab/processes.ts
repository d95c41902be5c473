import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';

const groups = new Set<number>();
const folders = new Set<string>();
let reaper;

function tellReaper() {
  if (!reaper) {
    reaper = spawn(process.execPath, [path.join(__dirname, 'reaper.mjs')], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      windowsHide: true,
    });
    reaper.unref();
    reaper.stdin.unref();
  }
  reaper.stdin.write(`${JSON.stringify({ groups: [...groups], folders: [...folders] })}\n`);
}

/** A new folder that is removed when this process ends, at the latest. */
export function tempFolder(name: string, parent = os.tmpdir()): string {
  fs.mkdirSync(parent, { recursive: true });
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(parent, `gpu-doctor-${name}-`)));
  folders.add(folder);
  tellReaper();
  return folder;
}

export async function removeFolder(folder: string) {
  await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 10 });
  folders.delete(folder);
  tellReaper();
}

/** Starts a server that cannot outlive this process. Its output goes to the file `log`. */
export function startServer([program, ...args]: string[], log: string, env = process.env) {
  const hasGroups = process.platform !== 'win32';
  const descriptor = fs.openSync(log, 'a');
  const child = spawn(program, args, { detached: hasGroups, env, stdio: ['ignore', descriptor, descriptor] });
  fs.closeSync(descriptor);
  const exited = once(child, 'exit');
  const group = hasGroups ? -child.pid : child.pid;
  groups.add(group);
  tellReaper();
  const output = () => fs.readFileSync(log, 'utf8');
  return {
    pid: child.pid,
    output,
    /** Resolves to true if it ends by itself, and to false once it is stopped. */
    crashed: exited.then(() => groups.has(group)),
    assertRunning() {
      if (child.exitCode === null && child.signalCode === null) return;
      throw new Error(`${path.basename(program)} has stopped. Its log ends:\n${output().slice(-2000)}`);
    },
    async stop() {
      if (!groups.delete(group)) return;
      try {
        process.kill(group, 'SIGKILL');
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
      tellReaper();
      await exited;
    },
  };
}

/** Runs a program to its end. Never blocks, since the pretend kubelet answers from this process. */
export async function run(program: string, args: string[], { input = '', ...options } = {}) {
  const child = spawn(program, args, options);
  const result = { status: null as number | null, stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (result.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (result.stderr += text));
  // A program may exit without reading its input; its status tells the rest.
  child.stdin.on('error', () => {}).end(input);
  [result.status] = await once(child, 'close');
  return result;
}

/** Resolves to the program's stdout. If it fails, rejects with an error that has `status`, `stdout` and `stderr`. */
export async function outputOf(program: string, args: string[], options = {}): Promise<string> {
  const result = await run(program, args, options);
  if (result.status === 0) return result.stdout;
  const message = `${path.basename(program)} ${args.join(' ')} exited with ${result.status}:\n${result.stderr}`;
  throw Object.assign(new Error(message), result);
}

/** Distinct loopback ports that were free a moment ago. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
