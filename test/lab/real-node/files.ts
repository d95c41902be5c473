import fs from 'node:fs';
import path from 'node:path';
import { findNodeProgram } from '../../../scripts/lib/tools.mjs';
import { outputOf } from '../processes';

/** The machine's id for the node's root, as in isolate.sh. */
export const NODE_ID = 200_000;

/** Where the node sees its programs and settings. */
export const HOME = '/var/lib/lab';

export const script = (text: string) => `#!/bin/sh\n${text}\n`;

/** Writes files that the node's root owns and that every user inside may read and run, whatever the umask. */
export function writeFiles(root: string, files: Record<string, string | Buffer>) {
  const handOver = (file) => {
    fs.chownSync(file, NODE_ID, NODE_ID);
    fs.chmodSync(file, 0o755);
  };
  function makeFolder(folder) {
    if (fs.existsSync(folder)) return;
    makeFolder(path.dirname(folder));
    fs.mkdirSync(folder);
    handOver(folder);
  }
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    makeFolder(path.dirname(file));
    fs.writeFileSync(file, content);
    handOver(file);
  }
}

/** Writes a root file system of busybox and these files. */
export async function writeRoot(root: string, files: Record<string, string>) {
  const busybox = findNodeProgram('busybox');
  writeFiles(root, { 'bin/busybox': fs.readFileSync(busybox), ...files });
  for (const applet of (await outputOf(busybox, ['--list'])).trim().split('\n')) {
    if (applet !== 'busybox') fs.symlinkSync('busybox', path.join(root, 'bin', applet));
  }
}
