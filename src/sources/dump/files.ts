import { readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';

/** Deeper than any dump, and the end of a loop of links. */
const MAX_DEPTH = 8;

/** One file of a dump. */
export interface DumpFile {
  /** The folders and the name, from the dump's root. */
  parts: string[];
  path: string;
  read(): Promise<Buffer>;
}

export function dumpFile(file: string, parts = [path.basename(file)]): DumpFile {
  return { parts, path: file, read: () => readFile(file) };
}

/** The files beneath a folder in the order of their names, without hidden ones. */
export async function filesIn(folder: string, parents: string[] = []): Promise<DumpFile[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const files: DumpFile[] = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    const [file, parts] = [path.join(folder, entry.name), [...parents, entry.name]];
    const target = entry.isSymbolicLink() ? await stat(file).catch(() => undefined) : entry;
    if (!target || target.isFile()) files.push(dumpFile(file, parts));
    else if (target.isDirectory() && parts.length < MAX_DEPTH) {
      for (const inner of await filesIn(file, parts)) files.push(inner);
    }
  }
  return files;
}
