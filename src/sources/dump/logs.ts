import { t } from '@vscode/l10n';
import { open, type FileHandle } from 'node:fs/promises';
import type { LogRequest, Reading } from '../../core/cluster/source';
import { describeLog, MAX_LOG_BYTES, unseen, withoutCutLine } from '../answers';
import type { DumpFile } from './files';

const CHUNK_BYTES = 256 * 1024;
const FAILED_READ = /^(?:Request log error|Create log request error): (.*)\s*$/;

/** Searches in chunks, as kubectl puts no limit on the size of a log. */
async function find(handle: FileHandle, marker: string, from: number): Promise<number | undefined> {
  const overlap = Buffer.byteLength(marker);
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES + overlap);
  for (let position = from; ; position += CHUNK_BYTES) {
    const { bytesRead } = await handle.read(buffer, 0, buffer.length, position);
    const index = buffer.subarray(0, bytesRead).indexOf(marker);
    if (index >= 0) return position + index;
    if (bytesRead < buffer.length) return undefined;
  }
}

async function readBlock(handle: FileHandle, name: string, request: LogRequest): Promise<Reading<string> | undefined> {
  const title = `logs for container ${request.container} of pod ${request.namespace}/${request.pod} ====`;
  const opening = await find(handle, `==== START ${title}`, 0);
  if (opening === undefined) return undefined;
  // END is not always at the start of a line: kubectl adds no newline to a log that lacks one.
  const end = await find(handle, `==== END ${title}`, opening);
  if (end === undefined) return unseen(describeLog(request), t('{0} is cut short. Make the dump again.', name));
  const start = Math.max(opening, end - MAX_LOG_BYTES);
  const { buffer } = await handle.read(Buffer.alloc(end - start), 0, end - start, start);
  const block = buffer.toString();
  const value = start === opening ? block.replace(/^.*\r?\n?/, '') : withoutCutLine(block);
  const failure = FAILED_READ.exec(value)?.[1];
  return failure === undefined
    ? { state: 'found', value }
    : unseen(describeLog(request), t('kubectl could not read it when the dump was made: {0}', failure));
}

/** One container's part of a `logs.txt`, which never holds the run before a restart. */
export async function readDumpLog(file: DumpFile, request: LogRequest): Promise<Reading<string> | undefined> {
  if (request.previous) return undefined;
  const name = file.parts.join('/');
  let handle: FileHandle | undefined;
  try {
    handle = await open(file.path);
    return await readBlock(handle, name, request);
  } catch {
    return unseen(describeLog(request), t('{0} could not be read. Check that it is still there and readable.', name));
  } finally {
    await handle?.close();
  }
}
