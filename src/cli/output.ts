import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { renderJson } from '../core/report/render/json';
import { renderMarkdown } from '../core/report/render/markdown';
import type { Outcome } from '../core/report/render/outcome';
import { renderText, type TextStyle } from '../core/report/render/text';

/** Longer lines are hard to read, however wide the terminal. */
const WIDEST = 110;

export function textStyle(stream: { isTTY?: boolean; columns?: number }, env: NodeJS.ProcessEnv): TextStyle {
  if (!stream.isTTY) return {};
  const { columns = 0 } = stream;
  return { colour: !env.NO_COLOR && env.TERM !== 'dumb', width: columns > 0 ? Math.min(columns, WIDEST) : WIDEST };
}

const RENDERERS = {
  text: (outcome) => [renderText(outcome, textStyle(process.stdout, process.env))],
  json: renderJson,
  markdown: (outcome) => [renderMarkdown(outcome)],
} satisfies Record<string, (outcome: Outcome) => Iterable<string>>;

export type Format = keyof typeof RENDERERS;
export const FORMATS = Object.keys(RENDERERS) as Format[];

/** Writes at the reader's pace. A reader that has had enough, such as `head`, is no failure. */
export async function print(chunks: Iterable<string>): Promise<void> {
  try {
    await pipeline(Readable.from(chunks, { highWaterMark: 1 }), process.stdout);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}

export function printOutcome(outcome: Outcome, format: Format): Promise<void> {
  return print(RENDERERS[format](outcome));
}
