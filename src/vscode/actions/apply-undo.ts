import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Change } from '../../actions/apply/plan';
import { reversalsOf, undo, type Reversal } from '../../actions/apply/undo';
import { describeChange, whyFinal } from '../../actions/apply/wording';
import { needsOf } from '../../actions/apply/writes';
import { UserError } from '../../core/cluster/user-error';
import { commandFor } from '../../core/report/command';
import type { Connection } from '../connection/connection';
import { withoutLinks } from '../messages';
import type { Session } from '../session';
import { askToWrite, writableSource } from './gate';

/** A fix that was applied, wholly or in part, and the way back. */
export class AppliedFix {
  /** Ends the watch for its proof. */
  readonly watching = new AbortController();
  private remaining: Reversal[];
  private readonly final: string[];

  constructor(
    private readonly session: Session,
    private readonly home: Pick<Connection, 'key' | 'label'>,
    private readonly title: string,
    done: readonly Change[],
  ) {
    this.remaining = reversalsOf(done);
    this.final = done.flatMap((change) => whyFinal(change) ?? []);
  }

  get canBeUndone(): boolean {
    return this.remaining.length > 0;
  }

  async undo(): Promise<void> {
    const { session, remaining, title, final } = this;
    const { origin } = writableSource(session);
    if (!this.canBeUndone) throw new UserError([t('Nothing of "{0}" is left to undo.', title), ...final].join(' '));
    if (session.connection?.key !== this.home.key) {
      throw new UserError(t('That change was made in {0}. Open it again to undo the change.', this.home.label));
    }
    const steps = remaining.map(({ step }) => step);
    const access = await askToWrite(session, {
      title: t('Undo "{0}"?', title),
      button: t('Undo'),
      objects: remaining.map(describeChange),
      effects: [
        t(
          'What the fix changed gets its old value, so the problem may return. Pods whose template changes are replaced.',
        ),
        ...final,
      ],
      needs: steps.flatMap(needsOf),
      command: commandFor(steps, origin),
    });
    if (!access) return;
    this.watching.abort();
    const result = await undo(access, remaining);
    this.remaining = result.remaining;
    if (result.failure) throw new UserError(result.failure);
    void vscode.window.showInformationMessage(withoutLinks([t('"{0}" is undone.', title), ...final].join(' ')));
  }
}
