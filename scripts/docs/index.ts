import { format } from 'prettier';
import { findingsPage } from './findings';
import { settingsPage } from './settings';

const NOTICE = '<!-- Written by `npm run docs`. Edit the source, not this page. -->';
const PAGES = { 'docs/findings.md': findingsPage, 'docs/settings.md': settingsPage };

/** Each generated page, laid out as the style check wants it. */
export function generatedPages(): Promise<{ file: string; text: string }[]> {
  return Promise.all(
    Object.entries(PAGES).map(async ([file, blocks]) => ({
      file,
      text: await format([NOTICE, ...blocks()].join('\n\n'), { parser: 'markdown' }),
    })),
  );
}
