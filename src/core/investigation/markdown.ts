import { redact } from '../report/redact';
import { textOf, type Block, type Span } from '../report/render/document';
import { renderMarkdown } from '../report/render/markdown';

/** The reports' renderer does the escaping and the fencing: its closing is any text with any code. */
function safely(text: string, code?: string): string {
  return renderMarkdown({ reports: [], closing: { text: redact(text), command: code && redact(code) } }).trimEnd();
}

const inline = (...spans: Span[]): string => safely(spans.map(textOf).join(''));

function write(block: Block): string {
  switch (block.type) {
    case 'title':
      return `# ${inline(...block.spans)}`;
    case 'line':
      return inline(...block.spans);
    case 'code':
      return safely('', block.text).replace('`sh\n', `\`${block.language}\n`);
    case 'list':
      return block.items.map((item) => `- ${item.map(write).join(' ')}`).join('\n');
    case 'table': {
      const row = (cells: Span[]): string => `| ${cells.map((cell) => inline(cell)).join(' | ')} |`;
      return [row(block.head), `${'| --- '.repeat(block.head.length)}|`, ...block.rows.map(row)].join('\n');
    }
    case 'section':
      return [`## ${inline(block.heading)}`, inline(block.note ?? ''), ...block.blocks.map(write)]
        .filter(Boolean)
        .join('\n\n');
    default:
      return block.blocks.map(write).join('\n\n');
  }
}

/** A document of its own, with secrets masked, as it is made to be sent on. */
export function toMarkdown(blocks: Block[]): string {
  return `${blocks.map(write).join('\n\n')}\n`;
}
