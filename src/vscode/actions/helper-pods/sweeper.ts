import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { Ledger, type Entry } from '../../../actions/helper-pods/ledger';
import { deleteCommand, leftovers, refOf, remove } from '../../../actions/helper-pods/life';
import { formatRef } from '../../../core/cluster/ref';
import type { Source } from '../../../core/cluster/source';
import { HELPER_LABEL } from '../../../core/investigation/helper-pod';
import { requireConnection } from '../../connection/commands';
import { describeFailure, notifyFailure } from '../../messages';
import type { Session } from '../../session';
import { askToWrite, canWrite, writableSource } from '../gate';

/** Deletes the pods that a crash or a lost connection left behind. */
export class Sweeper {
  private kept?: Ledger;
  private readonly offered = new Set<string>();

  constructor(private readonly session: Session) {}

  get ledger(): Ledger {
    return (this.kept ??= new Ledger(this.session.context.globalState));
  }

  /** Asks about each leftover of the open cluster once in this window. With none, no request is made. */
  offer(): void {
    const { session, offered } = this;
    const { source } = session;
    if (!source || !canWrite(session)) return;
    leftovers(source, this.ledger).then(
      (found) => {
        if (session.source !== source || found.every(({ id }) => offered.has(id))) return;
        for (const { id } of found) offered.add(id);
        this.sweep(source, found).catch((error: unknown) => notifyFailure(error, session.log));
      },
      (error: unknown) => describeFailure(error, session.log),
    );
  }

  async sweepNow(): Promise<void> {
    if (!(await requireConnection(this.session))) return;
    const source = writableSource(this.session);
    const found = await leftovers(source, this.ledger);
    if (found.length > 0) return this.sweep(source, found);
    const others = [...source.cluster.pods()].some(({ metadata }) => metadata.labels?.[HELPER_LABEL]);
    void vscode.window.showInformationMessage(
      others
        ? t(
            "You have left no helper pod behind. Those with the label {0} are in use or are someone else's.",
            HELPER_LABEL,
          )
        : t('You have left no helper pod behind in this cluster.'),
    );
  }

  private async sweep(source: Source, found: Entry[]): Promise<void> {
    const targets = found.map(refOf);
    const granted = await askToWrite(this.session, {
      title: t('Delete the helper pods that were left behind?'),
      button: t('Delete'),
      objects: targets.map(formatRef),
      effects: [t('GPU Doctor created them for you, and no window uses them any more. They may still hold GPUs.')],
      needs: targets.map((target) => ({ verb: 'delete', target })),
      command: deleteCommand(targets, source),
    });
    if (granted) for (const entry of found) await remove({ ...granted, ledger: this.ledger }, entry);
  }
}
