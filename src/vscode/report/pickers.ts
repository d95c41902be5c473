import { t } from '@vscode/l10n';
import type { Ref } from '../../core/cluster/ref';
import { UserError } from '../../core/cluster/user-error';
import { matching, nodeChoices, podChoices, workloadChoices, type Choice } from '../../core/overview/choices';
import type { Connection } from '../connection/connection';
import { pauser } from '../pauser';
import { chooseRef, MATCHES_SHOWN } from '../sidebar/find-picker';
import { withSidebarProgress } from '../sidebar/view';

function choose(choices: Choice[], placeholder: string, none: string): Promise<Ref | undefined> {
  if (choices.length === 0) throw new UserError(none.trim());
  return chooseRef(placeholder, (text) => matching(choices, text, MATCHES_SHOWN));
}

export function chooseNode({ source: { cluster } }: Connection): Promise<Ref | undefined> {
  const none = t('No node is visible. {0}', cluster.nodeCoverage().unseen?.why ?? '');
  return choose(nodeChoices(cluster), t('Choose a node to diagnose'), none);
}

export async function choosePod(
  { source: { cluster } }: Connection,
  namespace?: string,
  placeholder = t('Choose a pod to diagnose'),
): Promise<Ref | undefined> {
  const none = t('No pod is visible. {0}', cluster.podCoverage(namespace).unseen?.why ?? '');
  const choices = await withSidebarProgress(podChoices(cluster, namespace, pauser()));
  return choose(choices, placeholder, none);
}

export async function chooseWorkload({ source }: Connection, namespace?: string): Promise<Ref | undefined> {
  const choices = await withSidebarProgress(workloadChoices(source, namespace, pauser()));
  return choose(choices, t('Choose a workload to diagnose'), t('No workload is visible. Try another namespace.'));
}
