import assert from 'node:assert/strict';
import { sharedWorkbench } from '../workbench';
import { showQuickFixes } from '../workbench/quick-fixes';

describe('the walkthrough in a workbench', function () {
  this.timeout(240_000);

  it('leads through the demo, a diagnosis, the sample and connecting, and ticks each step', async () => {
    const { page, runCommand, treeItem, pick, webview } = await sharedWorkbench();
    const step = (id) => page.locator(`.getting-started-step[data-step-id$="#start#${id}"]`);
    const isDone = (id) => step(id).locator('.codicon.complete');
    async function press(id, name) {
      await runCommand('GPU Doctor: Get Started');
      await step(id).waitFor();
      if ((await step(id).getAttribute('aria-expanded')) !== 'true') await step(id).locator('.step-title').click();
      await step(id).getByRole('button', { name, exact: true }).click();
    }
    await runCommand('Close All Editors');

    await press('demo', 'Open Demo Cluster');
    await treeItem(/^chat, /).waitFor();
    await press('diagnose', 'Diagnose Pending Pod');
    await pick(/^chat-/);
    await webview().getByRole('heading', { level: 1 }).filter({ hasText: 'does not tolerate' }).waitFor();
    await runCommand('Close All Editors');

    await press('manifest', 'Open Sample Manifest');
    await page.locator('.monaco-editor .squiggly-error').first().waitFor();
    assert.equal(await isDone('manifest').count(), 0);
    await showQuickFixes(page, /limit/i);
    await page.keyboard.press('Enter');
    await page.locator('.view-line', { hasText: 'limits:' }).waitFor();
    await isDone('manifest').waitFor();
    await runCommand('Revert and Close Editor');

    await press('connect', 'Connect to Cluster');
    for (const id of ['demo', 'connect', 'diagnose']) await isDone(id).waitFor();
    await runCommand('GPU Doctor: Disconnect');
    await runCommand('Close All Editors');
  });
});
