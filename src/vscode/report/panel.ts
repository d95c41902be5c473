import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { formatRef, type Ref } from '../../core/cluster/ref';
import { diagnose } from '../../core/diagnosis/diagnose';
import type { Report } from '../../core/report/report';
import type { HostMessage, PageMessage } from '../../webview/protocol';
import type { Connection } from '../connection/connection';
import { describeFailure, withoutLinks } from '../messages';
import { Refresher, type Pause } from '../refresher';
import type { Session } from '../session';
import { createPage } from './page';

/** The report on one subject. It belongs to the cluster it was opened on, and is never filled from another. */
export class ReportPanel {
  /** What the page shows, or will once it is ready. */
  message: HostMessage;
  private readonly panel: vscode.WebviewPanel;
  private readonly refresher: Refresher;
  private report?: Report;
  private ready = false;

  constructor(
    private readonly session: Session,
    private readonly home: Pick<Connection, 'key' | 'label'>,
    readonly subject: Ref,
    onClose: () => void,
  ) {
    this.message = { type: 'loading', subject };
    this.panel = createPage(session.context.extensionUri, subject.name);
    this.refresher = new Refresher(
      (pause) => this.update(pause),
      (error) => this.showTrouble(describeFailure(error, session.log)),
    );
    const listeners = vscode.Disposable.from(
      this.panel.webview.onDidReceiveMessage((message: PageMessage) => void this.receive(message)),
      this.panel.onDidChangeViewState(() => {
        // The editor unloads a hidden page, which says that it is ready again when it returns.
        if (this.panel.visible) this.refresher.request();
      }),
      session.onDidChange(() => this.refresher.restart()),
      session.onDidChangeCluster(() => {
        if (this.panel.visible) this.refresher.request();
      }),
    );
    this.panel.onDidDispose(() => {
      this.refresher.cancel();
      listeners.dispose();
      onClose();
    });
    this.refresher.request();
  }

  reveal(): void {
    this.panel.reveal();
    this.refresher.request();
  }

  close(): void {
    this.panel.dispose();
  }

  private get connection(): Connection | undefined {
    return this.session.connection?.key === this.home.key ? this.session.connection : undefined;
  }

  private get closedNotice(): string {
    return t('This report is from {0}, which is no longer open. Open it again to go on.', this.home.label);
  }

  private async update(pause: Pause): Promise<void> {
    const { connection, subject } = this;
    const frozen = connection ? this.whyFrozen(connection) : this.closedNotice;
    if (frozen) this.showTrouble(frozen);
    else if (connection) {
      const report = await diagnose(connection.source, subject);
      await pause();
      this.showReport(report, connection.staleness());
    }
  }

  /** Why the report that is shown cannot be bettered now, if so. */
  private whyFrozen(connection: Connection): string | undefined {
    if (!this.report) return undefined;
    return isGone(this.subject, connection)
      ? t('{0} no longer exists. This is its last report.', formatRef(this.subject))
      : connection.staleness();
  }

  private showReport(report: Report, stale: string | undefined): void {
    this.report = report;
    this.post({ type: 'report', report, origin: this.home.label, stale, l10n: vscode.l10n.bundle });
  }

  /** A report that was read stays readable, under the reason why it is no longer current. */
  private showTrouble(message: string): void {
    if (this.report) this.showReport(this.report, message);
    else this.post({ type: 'error', subject: this.subject, message });
  }

  private post(message: HostMessage): void {
    if (JSON.stringify(message) === JSON.stringify(this.message)) return;
    this.message = message;
    if (this.ready) void this.panel.webview.postMessage(message);
  }

  private async receive(message: PageMessage): Promise<void> {
    switch (message.type) {
      case 'ready':
        this.ready = true;
        await this.panel.webview.postMessage(this.message);
        break;
      case 'copy':
        await vscode.env.clipboard.writeText(message.text);
        break;
      case 'refresh':
        this.post({ type: 'loading', subject: this.subject });
        this.refresher.restart();
        break;
      case 'diagnose':
      case 'openYaml':
        if (this.connection) await vscode.commands.executeCommand(`gpuDoctor.${message.type}`, message.subject);
        else void vscode.window.showInformationMessage(withoutLinks(this.closedNotice));
    }
  }
}

function isGone({ kind, name, namespace = '' }: Ref, { source: { cluster } }: Connection): boolean {
  if (kind === 'Node') return cluster.nodeCoverage().seen === 'all' && !cluster.node(name);
  return kind === 'Pod' && cluster.podCoverage(namespace).seen === 'all' && !cluster.pod(namespace, name);
}
