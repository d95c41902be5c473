import { t } from '@vscode/l10n';
import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { realpath, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { UserError } from '../../core/cluster/user-error';
import { snapshotLines, type Snapshot } from '../../core/snapshot/format';
import { errorCode } from '../error-code';

const CHUNK_CHARACTERS = 256 * 1024;

function* inChunks(lines: Iterable<string>): Iterable<string> {
  let chunk = '';
  for (const line of lines) {
    chunk += line;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/** Writes beside the file and then renames, so that a failure or a cancel leaves what was there. */
export async function writeSnapshot(snapshot: Snapshot, file: string, signal?: AbortSignal): Promise<void> {
  if ((await stat(file).catch(() => undefined))?.isFile() === false) {
    throw new UserError(t('{0} is not a regular file. Name a file, such as cluster.json.gz.', file));
  }
  const target = await realpath(file).catch(() => file);
  const draft = path.join(path.dirname(target), `.${randomUUID()}.tmp`);
  try {
    const text = Readable.from(inChunks(snapshotLines(snapshot)), { highWaterMark: 1 });
    const disk = createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true });
    await (/\.gz$/i.test(file) ? pipeline(text, createGzip(), disk, { signal }) : pipeline(text, disk, { signal }));
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    signal?.throwIfAborted();
    const code = errorCode(error);
    if (code === undefined) throw error;
    throw new UserError(
      t('{0} could not be written ({1}). Check its folder, the permissions and the disk.', file, code),
    );
  }
}
