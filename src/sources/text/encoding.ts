import { StringDecoder } from 'node:string_decoder';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** How much of the start of a file tells its encoding. */
export const SAMPLE_BYTES = 4096;

/** With no byte-order mark, UTF-16 shows in that most characters of a log have one zero byte, always on the same side. */
export function encodingOf(bytes: Buffer): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const pairs = Math.floor(Math.min(bytes.length, SAMPLE_BYTES) / 2);
  let [little, big] = [0, 0];
  for (let at = 0; at < pairs * 2; at += 2) {
    if (bytes[at] !== 0 && bytes[at + 1] === 0) little++;
    if (bytes[at] === 0 && bytes[at + 1] !== 0) big++;
  }
  if (little > pairs / 2) return 'utf-16le';
  return big > pairs / 2 ? 'utf-16be' : 'utf-8';
}

/** Decodes chunk after chunk, wherever they are cut. Call it with nothing at the end. */
export function decoderFor(encoding: Encoding): (bytes?: Buffer) => string {
  if (encoding === 'utf-8') {
    // Several times as fast as a streaming TextDecoder.
    const decoder = new StringDecoder();
    return (bytes) => (bytes ? decoder.write(bytes) : decoder.end());
  }
  const decoder = new TextDecoder(encoding);
  return (bytes) => decoder.decode(bytes, { stream: bytes !== undefined });
}

/** Zero bytes do not count, as a crash leaves runs of them in a kernel log. Nor do a terminal's own controls. */
export function looksBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE_BYTES).replaceAll('\0', '');
  // eslint-disable-next-line no-control-regex
  const controls = sample.match(/[\x01-\x06\x0e-\x1a\x1c-\x1f]/g)?.length ?? 0;
  return controls > sample.length / 25;
}
