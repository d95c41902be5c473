import { redact } from '../report/redact';
import type { Block } from '../report/render/document';
import { markdownOf } from '../report/render/markdown';

/** A document of its own, made to be sent on. Secrets are masked before escaping can break them up. */
export function toMarkdown(blocks: Block[]): string {
  const masked = JSON.stringify(blocks, (_, value: unknown) => (typeof value === 'string' ? redact(value) : value));
  return markdownOf(JSON.parse(masked) as Block[]);
}
