import { t } from '@vscode/l10n';
import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';
import type { Following } from '../../../actions/helper-pods/follow';
import { createCommand, withPod } from '../../../actions/helper-pods/life';
import type { Node } from '../../../core/cluster/objects/node';
import { formatRef, qualifiedName } from '../../../core/cluster/ref';
import type { Source } from '../../../core/cluster/source';
import { UserError } from '../../../core/cluster/user-error';
import type { Gathered } from '../../../core/investigation/hardware-facts';
import type { HelperPod, Place } from '../../../core/investigation/helper-pod';
import type { Need } from '../../../sources/live/writer';
import type { Connection } from '../../connection/connection';
import { withoutLinks } from '../../messages';
import type { Session } from '../../session';
import { askToWrite } from '../gate';
import { setting } from './settings';
import type { Sweeper } from './sweeper';

export interface NodeTarget {
  connection: Connection;
  node: Node;
}

interface Question {
  title: string;
  button: string;
  /** What is done with the pod besides creating, watching and deleting it. */
  need: Omit<Need, 'target'>;
}

/** Shows progress with a Cancel button while the pod is followed. */
type Wait = <T>(title: string, follow: (following: Following) => Promise<T>) => Promise<T>;

/** This window's helper pods, and what they have found. */
export class Helpers {
  private readonly found = new Map<string, Gathered>();

  constructor(
    readonly session: Session,
    private readonly sweeper: Sweeper,
  ) {}

  /** A new node that takes the name of an old one has other cards, so its uid counts too. */
  gathered({ connection, node: { metadata } }: NodeTarget): Gathered {
    const key = JSON.stringify([connection.key, metadata.name, metadata.uid]);
    const gathered = this.found.get(key) ?? {};
    this.found.set(key, gathered);
    return gathered;
  }

  place({ connection, node }: NodeTarget, own?: string): Place {
    const namespace = own ?? setting('helperNamespace') ?? this.session.namespace ?? connection.source.defaultNamespace;
    return { id: randomBytes(4).toString('hex'), namespace, node };
  }

  /** Asks, then keeps the pod for as long as `use` takes. Gives nothing if the user declines or cancels. */
  async run<T>(
    { connection }: NodeTarget,
    pod: HelperPod,
    { need, ...question }: Question,
    use: (wait: Wait) => Promise<T>,
  ): Promise<T | undefined> {
    const { session, sweeper } = this;
    const source = (): Source => {
      if (session.connection?.key === connection.key) return session.connection.source;
      throw new UserError(t('The connection to {0} was closed, so the helper pod was given up.', connection.label));
    };
    const granted = await askToWrite(session, {
      ...question,
      objects: [formatRef(pod.ref)],
      effects: pod.effects,
      needs: [{ verb: 'create' }, { verb: 'get' }, { verb: 'delete' }, need].map((it) => ({ ...it, target: pod.ref })),
      command: createCommand(pod, source()),
    });
    if (!granted) return undefined;

    const abort = new AbortController();
    const wait: Wait = async (title, follow) =>
      vscode.window.withProgress(
        { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true },
        (progress, token) => {
          token.onCancellationRequested(() => abort.abort());
          const onState = (state: string): void => progress.report({ message: withoutLinks(state) });
          return follow({ source, signal: abort.signal, onState });
        },
      );
    const onLeft = (why: string): void => {
      // After a refresh the cluster is still there, and only the confirmation has lapsed.
      if (session.source !== granted.source && session.connection?.key === connection.key) {
        sweeper.offer();
        return;
      }
      const message = t(
        'Pod {0} was not deleted. {1} Run "GPU Doctor: Delete Helper Pods" later.',
        qualifiedName(pod.ref),
        why,
      );
      void vscode.window.showWarningMessage(withoutLinks(message));
    };
    try {
      return await withPod({ ...granted, ledger: sweeper.ledger }, pod, () => use(wait), onLeft);
    } catch (error) {
      if (abort.signal.aborted) return undefined;
      throw error;
    }
  }
}
