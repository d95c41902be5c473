import MarkdownIt from 'markdown-it';
import fs from 'node:fs';
import path from 'node:path';

const markdown = new MarkdownIt({ html: true });

export const PAGES = ['README.md', ...fs.readdirSync('docs').map((name) => path.join('docs', name))].filter((file) =>
  file.endsWith('.md'),
);

export const blocksOf = (page) => markdown.parse(fs.readFileSync(page, 'utf8'), {});

/** A page's blocks and the spans within them. */
export const tokensOf = (page) => blocksOf(page).flatMap((block) => block.children ?? block);
