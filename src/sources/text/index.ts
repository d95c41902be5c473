import { t } from '@vscode/l10n';
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { UserError } from '../../core/cluster/user-error';
import { errorCode } from '../error-code';
import { decoderFor, encodingOf, looksBinary, SAMPLE_BYTES } from './encoding';

type Bytes = AsyncIterable<Buffer>;

/** The same bytes, with a first chunk that is long enough to tell what they are. */
async function* withSample(bytes: Bytes): AsyncGenerator<Buffer> {
  let sample: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of bytes) {
    if (!sample) yield chunk;
    else if ((sample = Buffer.concat([sample, chunk])).length >= SAMPLE_BYTES) {
      yield sample;
      sample = undefined;
    }
  }
  if (sample) yield sample;
}

async function* unpacked(bytes: Bytes): AsyncGenerator<Buffer> {
  const chunks = withSample(bytes);
  const first = await chunks.next();
  if (first.done) return;
  const all = (async function* (): AsyncGenerator<Buffer> {
    yield first.value;
    yield* chunks;
  })();
  const gzip = first.value[0] === 0x1f && first.value[1] === 0x8b;
  try {
    // A failure of either stream reaches whoever reads the last.
    yield* gzip ? pipeline(Readable.from(all), createGunzip({ chunkSize: 64 * 1024 }), () => undefined) : all;
  } finally {
    await chunks.return(undefined);
  }
}

function explain(error: unknown, name: string): unknown {
  const code = errorCode(error);
  if (code === undefined) return error;
  if (code === 'ENOENT' || code === 'ENOTDIR') return new UserError(t('{0} does not exist.', name));
  if (code === 'EISDIR') return new UserError(t('{0} is a folder. Name one log file in it.', name));
  if (code === 'EACCES' || code === 'EPERM') return new UserError(t('You have no permission to read {0}.', name));
  if (code.startsWith('Z_')) {
    return new UserError(
      t('{0} is a gzip file that is damaged or cut short. Pipe zcat into "gpu-doctor logs -".', name),
    );
  }
  return new UserError(t('{0} could not be read ({1}).', name, code));
}

/**
 * A log as text, piece by piece: UTF-8 or UTF-16, packed with gzip or not. What is not a log, or is empty, is a
 * `UserError` that calls it `name`.
 */
export async function* decodeText(bytes: Bytes, name: string): AsyncGenerator<string> {
  let decode: ReturnType<typeof decoderFor> | undefined;
  let blank = true;
  try {
    for await (const chunk of withSample(unpacked(bytes))) {
      const first = !decode;
      decode ??= decoderFor(encodingOf(chunk));
      const text = decode(chunk);
      if (first && looksBinary(text)) {
        throw new UserError(t('{0} is not text. Unpack or export it first: only gzip is read as it is.', name));
      }
      blank &&= !/[^\s\0]/.test(text);
      yield first ? text.replace(/^\ufeff/, '') : text;
    }
  } catch (error) {
    throw explain(error, name);
  }
  if (blank) throw emptyLog(name);
  yield decode?.() ?? '';
}

function emptyLog(name: string): UserError {
  return new UserError(
    t('There is no text in {0}. If the container has restarted, get its log with kubectl logs --previous.', name),
  );
}

export function readText(file: string): AsyncGenerator<string> {
  return decodeText(createReadStream(file), file);
}
