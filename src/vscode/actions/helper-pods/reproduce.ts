import { t } from '@vscode/l10n';
import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { untilRunning } from '../../../actions/helper-pods/follow';
import { requireKubectl, shellArguments } from '../../../actions/helper-pods/shell';
import { qualifiedName } from '../../../core/cluster/ref';
import { UserError } from '../../../core/cluster/user-error';
import { copyPod } from '../../../core/investigation/copy';
import { wordsOf } from '../../../core/investigation/run';
import { refFrom } from '../../command';
import { requireConnection } from '../../connection/commands';
import { choosePod } from '../../report/pickers';
import { writableSource } from '../gate';
import type { Helpers } from './helpers';
import { setting } from './settings';
import { nodeTarget } from './target';

/** Resolves when it is closed. It gets our own environment, so that it reads the kubeconfig that we read. */
function openTerminal(name: string, shellPath: string, shellArgs: string[]): Promise<void> {
  const options = { name, shellPath, shellArgs, cwd: homedir(), env: { ...process.env }, strictEnv: true };
  const terminal = vscode.window.createTerminal({ ...options, isTransient: true });
  terminal.show();
  return new Promise((resolve) => {
    const listener = vscode.window.onDidCloseTerminal((closed) => {
      if (closed !== terminal) return;
      listener.dispose();
      resolve();
    });
  });
}

export async function reproducePod(helpers: Helpers, argument: unknown): Promise<void> {
  const { session } = helpers;
  const connection = await requireConnection(session);
  if (!connection) return;
  const source = writableSource(session);
  const kubectl = setting('kubectlPath') ?? 'kubectl';
  await requireKubectl(kubectl);

  const given = refFrom(argument, 'subject');
  const ref = given?.kind === 'Pod' ? given : await choosePod(connection, session.namespace);
  const target = ref && (await nodeTarget(session, given?.kind === 'Node' ? given : ref, 'write'));
  if (!ref || !target) return;
  const original = await source.get(ref);
  if (original.state === 'unseen') throw new UserError(original.unseen.why);
  if (original.state === 'absent') throw new UserError(t('Pod {0} no longer exists.', qualifiedName(ref)));

  const pod = copyPod(original.value, helpers.place(target, ref.namespace ?? source.defaultNamespace), source.cluster);
  const title = t('Copy of {0}', ref.name);
  const question = {
    title: t('Start a copy of {0} on {1}?', qualifiedName(ref), target.node.metadata.name),
    button: t('Start Copy'),
    need: { verb: 'create', subresource: 'exec' },
  };
  await helpers.run(target, pod, question, async (wait) => {
    const end = await wait(title, (it) => untilRunning(pod, it));
    if (end) throw new UserError(t('The copy did not start. {0}', wordsOf({ ...end, log: '' })));
    await openTerminal(title, kubectl, shellArguments(pod, source.origin));
  });
}
