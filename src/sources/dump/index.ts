import { t } from '@vscode/l10n';
import { stat } from 'node:fs/promises';
import type { Source } from '../../core/cluster/source';
import { UserError } from '../../core/cluster/user-error';
import { decode } from '../decode';
import { errorCode } from '../error-code';
import { metadataOf, Recording } from '../recording/recording';
import { RecordedSource, type LogReader } from '../recording/source';
import { nameOf } from '../resource';
import { isSnapshot, openSnapshot } from '../snapshot/read';
import { BrokenText, parseBatches, type SavedBatch } from './documents';
import { dumpFile, filesIn, type DumpFile } from './files';
import { chosenNamespaces, holdsObjects, logFiles, namespaceByPlace, resourceByName } from './layout';
import { readDumpLog } from './logs';

const DUMP_COMMAND = 'kubectl cluster-info dump -A --output-directory DIR';

function whyUnreadable(name: string, error: unknown): string {
  const code = errorCode(error);
  if (code === 'ENOENT') return t('{0} does not exist. Check the path, or make a dump with "{1}".', name, DUMP_COMMAND);
  if (code === 'ERR_STRING_TOO_LONG' || code === 'ERR_FS_FILE_TOO_LARGE') {
    return t('{0} is too large to read as one file. Make a dump with "{1}".', name, DUMP_COMMAND);
  }
  return error instanceof BrokenText || code === undefined
    ? t('{0} is cut short or is not JSON or YAML. Save it again, or make a dump with "{1}".', name, DUMP_COMMAND)
    : t('{0} could not be read ({1}). Check the path and its permissions.', name, code);
}

function record(recording: Recording, file: DumpFile, batch: SavedBatch): void {
  // Only `cluster-info dump` names folders after namespaces, and its lists are typed.
  const place = batch.listOf && namespaceByPlace(file);
  const fitsPlace = batch.objects.every((object) => metadataOf(object).namespace === place);
  const namespace = fitsPlace ? place : undefined;
  const shelves = recording.add({ ...batch, namespace });
  for (const { resource } of batch.continues ? shelves : []) {
    const why = t('{0} holds only one page of its list. Save it again without a limit.', file.parts.join('/'));
    recording.gaps.push({ resource: nameOf(resource), namespace, why });
  }
}

/** Reads every file that it can, and notes each of the others as a gap. */
async function readFiles(files: readonly DumpFile[], signal?: AbortSignal): Promise<Recording> {
  const recording = new Recording();
  for (const file of files) {
    signal?.throwIfAborted();
    try {
      const content = decode(await file.read());
      const resource = resourceByName(file);
      if (resource !== undefined && !content.trim()) throw new BrokenText();
      for (const batch of await parseBatches(content)) record(recording, file, batch);
    } catch (error) {
      const why = whyUnreadable(file.parts.join('/'), error);
      recording.gaps.push({ resource: resourceByName(file), namespace: namespaceByPlace(file), why });
    }
  }
  return recording;
}

/** Opens a snapshot, a `kubectl cluster-info dump` folder, or any folder or file of `kubectl get -o json|yaml`. */
export async function openDump(path: string, signal?: AbortSignal): Promise<Source> {
  let files: DumpFile[];
  let isFolder: boolean;
  try {
    isFolder = (await stat(path)).isDirectory();
    files = isFolder ? await filesIn(path) : [dumpFile(path, [path])];
  } catch (error) {
    throw new UserError(whyUnreadable(path, error));
  }

  if (!isFolder && (await isSnapshot(path))) return openSnapshot(path, signal);
  const recording = await readFiles(isFolder ? files.filter(holdsObjects) : files, signal);
  if (recording.shelves().length === 0) {
    throw new UserError(
      recording.gaps[0]?.why ?? t('{0} holds no Kubernetes objects. Make a dump with "{1}".', path, DUMP_COMMAND),
    );
  }
  const chosen = chosenNamespaces(files)?.join(', ');
  recording.someNamespacesOnly =
    chosen && t('The dump covers only some namespaces ({0}). Make it again with "{1}".', chosen, DUMP_COMMAND);

  const logs = logFiles(files);
  const readLog: LogReader = async (request) => {
    const file = logs.get(`${request.namespace}/${request.pod}`);
    return file && (await readDumpLog(file, request));
  };
  return new RecordedSource(recording, readLog, { origin: { type: 'dump', path } });
}
