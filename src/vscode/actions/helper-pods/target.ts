import { t } from '@vscode/l10n';
import { refFrom } from '../../command';
import { requireConnection } from '../../connection/commands';
import type { Session } from '../../session';
import { writableSource } from '../gate';
import { nodeFrom } from '../node/pickers';
import type { NodeTarget } from './helpers';

/** The node that a row or a Ref names, or that its pod is on. Asks otherwise. */
export async function nodeTarget(
  session: Session,
  argument: unknown,
  purpose: 'read' | 'write',
): Promise<NodeTarget | undefined> {
  const connection = await requireConnection(session);
  if (!connection) return undefined;
  if (purpose === 'write') writableSource(session);
  const { cluster, defaultNamespace } = connection.source;
  const ref = refFrom(argument, 'subject');
  const host = ref?.kind === 'Pod' && cluster.pod(ref.namespace ?? defaultNamespace, ref.name)?.spec.nodeName;
  const node = await nodeFrom(cluster, host ? { kind: 'Node', name: host } : ref, t('Choose a node to investigate'));
  return node && { connection, node };
}
