import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Connection } from '../connection/connection';

const SCHEME = 'gpu-doctor';

/** Shows text that was read from a cluster in a read-only editor. Nothing is written to disk. */
export class Viewer implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registrations = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
  );

  /** The extension of the path's last part chooses the language. */
  async show({ key, label }: Connection, path: (string | undefined)[], text: string): Promise<vscode.TextEditor> {
    const parts = [label, ...path].flatMap((part) => (part ? `/${part.replaceAll('/', '_')}` : []));
    const uri = vscode.Uri.from({ scheme: SCHEME, path: parts.join(''), query: key });
    this.texts.set(uri.toString(), text);
    this.changed.fire(uri);
    return vscode.window.showTextDocument(uri);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? t('This text was not kept. Open it again from the GPU Doctor view.');
  }

  dispose(): void {
    this.registrations.dispose();
  }
}
