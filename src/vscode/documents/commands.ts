import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { formatRef, type Ref } from '../../core/cluster/ref';
import { isRecord } from '../../core/cluster/shape';
import type { Reading } from '../../core/cluster/source';
import { UserError } from '../../core/cluster/user-error';
import { refFrom, registerCommand } from '../command';
import { requireConnection } from '../connection/commands';
import type { Connection } from '../connection/connection';
import type { Session } from '../session';
import { chooseByName } from '../sidebar/find-picker';
import { withSidebarProgress } from '../sidebar/view';
import { chooseRun } from './run-picker';
import { Viewer } from './viewer';

const LOG_LINES = 5000;

export function registerDocuments(session: Session): void {
  const viewer = new Viewer();
  session.own(viewer);
  const register = (name: string, field: 'subject' | 'logs', show: typeof openYaml): void =>
    registerCommand(session, name, async (argument) => {
      const connection = await requireConnection(session);
      const ref = connection && (refFrom(argument, field) ?? (await chooseByName(connection.source.cluster)));
      if (ref) await show(viewer, connection, ref);
    });
  register('openYaml', 'subject', openYaml);
  register('showLogs', 'logs', showLogs);
}

async function openYaml(viewer: Viewer, connection: Connection, ref: Ref): Promise<void> {
  const [reading, { stringify }] = await withSidebarProgress(Promise.all([connection.source.get(ref), import('yaml')]));
  const object = valueOf(reading, ref, t('{0} does not exist in {1}.', formatRef(ref), connection.label));
  // As in `kubectl get -o yaml`, which also quotes what YAML 1.1 would read as a boolean.
  const metadata = isRecord(object.metadata) ? { ...object.metadata, managedFields: undefined } : undefined;
  const text = stringify({ ...object, metadata }, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false });
  await viewer.show(connection, [ref.namespace, ref.kind, `${ref.name}.yaml`], text);
}

async function showLogs(viewer: Viewer, connection: Connection, ref: Ref): Promise<void> {
  const { source, label } = connection;
  const { name, namespace = source.defaultNamespace } = ref;
  const pod = ref.kind === 'Pod' ? source.cluster.pod(namespace, name) : undefined;
  if (!pod) throw new UserError(t('{0} is not a pod that is visible in {1}, so it has no log.', formatRef(ref), label));
  const run = await chooseRun(pod);
  if (!run) return;
  const reading = await withSidebarProgress(source.log({ namespace, pod: name, ...run, tailLines: LOG_LINES }));
  const absent = t('The container {0} has not run, so it has no log. Diagnose the pod to see why.', run.container);
  const text = valueOf(reading, ref, absent) || t('The log is empty.');
  const file = `${name}.${run.container}${run.previous ? '.previous' : ''}.log`;
  const editor = await viewer.show(connection, [namespace, file], text);
  const { range } = editor.document.lineAt(editor.document.lineCount - 1);
  editor.revealRange(range, vscode.TextEditorRevealType.Default);
}

function valueOf<T>(reading: Reading<T>, ref: Ref, absent: string): T {
  if (reading.state === 'found') return reading.value;
  if (reading.state === 'absent') throw new UserError(absent);
  throw new UserError(t('This could not be read from {0}. {1}', formatRef(ref), reading.unseen.why));
}
