import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Cluster } from '../../core/cluster/cluster';
import { qualifiedName, type Ref } from '../../core/cluster/ref';
import { findByName } from '../../core/overview/find';

const MATCHES_SHOWN = 100;

/** Searches as the user types: a list of every pod of a large cluster would freeze the picker. */
export function chooseByName(cluster: Cluster): Promise<Ref | undefined> {
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { ref: Ref }>();
  const search = (text: string): void => {
    picker.items = findByName(cluster, text, MATCHES_SHOWN).map((ref) => ({
      ref,
      label: qualifiedName(ref),
      description: ref.kind,
      iconPath: new vscode.ThemeIcon(ref.kind === 'Node' ? 'server' : 'package'),
      alwaysShow: true,
    }));
  };
  picker.placeholder = t('Type part of the name of a node or a pod');
  picker.onDidChangeValue(search);
  search('');
  picker.show();
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      resolve(picker.selectedItems[0]?.ref);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
  });
}
