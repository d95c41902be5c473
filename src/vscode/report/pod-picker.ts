import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { gpuRequests } from '../../core/cluster/gpu';
import { podRef, type Ref } from '../../core/cluster/ref';
import { troubledPods } from '../../core/diagnosis/problems';
import { describeAmounts } from '../../core/overview/gpu-totals';
import { facts } from '../../core/overview/row';
import type { Connection } from '../connection/connection';
import { withoutLinks } from '../messages';

type Item = vscode.QuickPickItem & { ref?: Ref };

export async function chooseTroubledPod(connection: Connection, namespace?: string): Promise<Ref | undefined> {
  const troubled = troubledPods(connection.source.cluster, namespace);
  if (troubled.length === 0) {
    void offerWorkloads(describeNone(connection, namespace));
    return undefined;
  }
  const items = troubled.flatMap(({ pod, gpu, state }, index): Item[] => {
    const ref = podRef(pod);
    const description = facts(ref.namespace, state, ...describeAmounts(gpuRequests(pod.spec)));
    const heading = { label: gpu ? t('GPU pods') : t('Other pods'), kind: vscode.QuickPickItemKind.Separator };
    return [...(troubled[index - 1]?.gpu === gpu ? [] : [heading]), { label: ref.name, description, ref }];
  });
  const placeHolder = t('Choose a pod to diagnose in {0}', connection.label);
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.ref;
}

/** A job that a queue or a quota holds back has no pod to choose. */
async function offerWorkloads(none: string): Promise<void> {
  const message = t('{0} A job that waits for a queue or a quota may have no pods yet.', none);
  if (await vscode.window.showInformationMessage(withoutLinks(message), t('Diagnose Workload'))) {
    await vscode.commands.executeCommand('gpuDoctor.diagnoseWorkload');
  }
}

function describeNone({ source, label }: Connection, namespace: string | undefined): string {
  const { seen, unseen } = source.cluster.podCoverage(namespace);
  if (seen !== 'all') {
    return t('No pod that is visible in {0} is in trouble, but some are not visible. {1}', label, unseen?.why ?? '');
  }
  return namespace === undefined
    ? t('No pod in {0} is Pending or failing.', label)
    : t('No pod in the namespace {0} of {1} is Pending or failing.', namespace, label);
}
