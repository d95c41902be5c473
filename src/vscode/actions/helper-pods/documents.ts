import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { gpuSign } from '../../../core/cluster/gpu';
import { UserError } from '../../../core/cluster/user-error';
import { cardsIn } from '../../../core/investigation/cards';
import { hardwareFacts } from '../../../core/investigation/hardware-facts';
import { hardwareReport } from '../../../core/investigation/hardware-report';
import { toMarkdown } from '../../../core/investigation/markdown';
import { stopGap } from '../../../core/investigation/stop-gap';
import type { Block } from '../../../core/report/render/document';
import { withSidebarProgress } from '../../sidebar/view';
import type { Helpers } from './helpers';
import { nodeTarget } from './target';

/** As a new document, so that the user can add to it and save it. */
async function show(blocks: Block[]): Promise<void> {
  const document = await vscode.workspace.openTextDocument({ language: 'markdown', content: toMarkdown(blocks) });
  await vscode.window.showTextDocument(document);
}

export async function showStopGap(helpers: Helpers, argument: unknown): Promise<void> {
  const target = await nodeTarget(helpers.session, argument, 'read');
  if (!target) return;
  const { name } = target.node.metadata;
  if ((gpuSign(target.node)?.vendor ?? 'nvidia') !== 'nvidia') {
    throw new UserError(t("These commands are for NVIDIA cards, and {0} has another vendor's.", name));
  }
  const cards = cardsIn(helpers.gathered(target).kernelLog?.text ?? '');
  const items = cards.map((card) => ({ label: card.pci, description: card.model, detail: card.uuid, card }));
  const chosen =
    items.length > 1
      ? await vscode.window.showQuickPick(items, { placeHolder: t('Choose the unstable GPU') })
      : items[0];
  if (chosen ?? items.length === 0) await show(stopGap(name, chosen?.card));
}

export async function showHardwareReport(helpers: Helpers, argument: unknown): Promise<void> {
  const target = await nodeTarget(helpers.session, argument, 'read');
  if (!target) return;
  const facts = hardwareFacts(target.connection.source, target.node, helpers.gathered(target));
  await show(hardwareReport(await withSidebarProgress(facts)));
}
