import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { UserError } from '../../../core/cluster/user-error';
import { notifyFailure, withoutLinks } from '../../messages';
import type { Session } from '../../session';

/** Says how an action ended, and does not wait for an answer. A button acts only on the cluster that it came from. */
export function announce(
  session: Session,
  level: 'info' | 'warning',
  message: string,
  buttons: Record<string, () => unknown> = {},
): void {
  const key = session.connection?.key;
  const show = level === 'info' ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  Promise.resolve(show(withoutLinks(message), ...Object.keys(buttons)))
    .then((choice) => {
      if (choice === undefined) return undefined;
      if (session.connection?.key === key) return buttons[choice]?.();
      throw new UserError(t('That message was about a cluster that is no longer open.'));
    })
    .catch((error: unknown) => notifyFailure(error, session.log));
}

/** Runs work under a notification with a Cancel button. */
export async function withCancel<T>(
  title: string,
  work: (signal: AbortSignal, report: (message: string) => void) => Promise<T>,
): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    return work(abort.signal, (message) => progress.report({ message: withoutLinks(message) }));
  });
}
