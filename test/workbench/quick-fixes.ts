import type { Page } from 'playwright-core';
import { waitFor } from '../lab/client';

/** Opens the quick fixes at the cursor, and resolves once the one that Enter would apply matches. */
export async function showQuickFixes(page: Page, hasText: RegExp) {
  const fix = page.locator('.action-widget .monaco-list-row.focused', { hasText });
  // The editor drops a request for fixes that overlaps one of its own.
  await waitFor('the quick fixes', async () => {
    await page.keyboard.press('Escape');
    await page.keyboard.press('Control+.');
    return fix.waitFor({ timeout: 3000 }).then(
      () => true,
      () => false,
    );
  });
}
