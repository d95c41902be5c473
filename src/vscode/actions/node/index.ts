import { registerCommand } from '../../command';
import type { Session } from '../../session';
import { labelGpuNode, setCordon } from './change';
import { registerCompare } from './compare';

export function registerNodeActions(session: Session): void {
  registerCommand(session, 'cordonNode', (argument) => setCordon(session, argument, true));
  registerCommand(session, 'uncordonNode', (argument) => setCordon(session, argument, false));
  registerCommand(session, 'labelGpuNode', (argument) => labelGpuNode(session, argument));
  // These two bring the client's code with them, so they are not loaded on activation.
  registerCommand(session, 'drainNode', async (argument) => (await import('./drain')).drainNode(session, argument));
  registerCommand(session, 'cleanUpDeadPods', async (argument) =>
    (await import('./dead-pods')).cleanUpDeadPods(session, argument),
  );
  registerCompare(session);
}
