import { t } from '@vscode/l10n';
import { metadata } from '../../core/cluster/objects/meta';
import type { Ref } from '../../core/cluster/ref';
import type { RawObject, Source } from '../../core/cluster/source';
import { UserError } from '../../core/cluster/user-error';
import { ID_LABEL, type HelperPod } from '../../core/investigation/helper-pod';
import { commandFor } from '../../core/report/command';
import { MASK, redact } from '../../core/report/redact';
import { ApiError, hasStatus, isNotFound, reasonOf } from '../../sources/live/errors';
import type { Writer } from '../../sources/live/writer';
import type { Entry, Ledger } from './ledger';

export interface Access {
  source: Source;
  writer: Writer;
  ledger: Ledger;
}

export const refOf = ({ namespace, name }: Entry): Ref => ({ kind: 'Pod', namespace, name });

export function createCommand({ manifest }: HelperPod, { origin }: Source): string {
  return commandFor([{ action: 'create', object: manifest }], origin) ?? '';
}

export function deleteCommand(targets: Ref[], { origin }: Source): string {
  return (
    commandFor(
      targets.map((target) => ({ action: 'delete', target })),
      origin,
    ) ?? ''
  );
}

/** The uid of the entry's pod. Nothing if it is gone, or if another pod has its name. */
async function uidOf(source: Source, entry: Entry): Promise<string | undefined> {
  const reading = await source.get(refOf(entry));
  if (reading.state === 'unseen') throw new UserError(reading.unseen.why);
  const { labels, uid } = (reading.state === 'found' ? metadata(reading.value.metadata) : undefined) ?? {};
  return labels?.[ID_LABEL] === entry.id && (entry.uid ?? uid) === uid ? uid : undefined;
}

export async function remove({ source, writer, ledger }: Access, entry: Entry): Promise<void> {
  const target = refOf(entry);
  const uid = entry.uid ?? (await uidOf(source, entry));
  try {
    const command = deleteCommand([target], source);
    if (uid) await writer.send({ verb: 'delete', target, body: { preconditions: { uid } }, command });
  } catch (error) {
    if (!isNotFound(error) && !hasStatus(error, 409)) throw error;
  }
  await ledger.forget(entry);
}

/** Our pods that no window uses and that still exist. Those that are gone are forgotten. */
export async function leftovers(source: Source, ledger: Ledger): Promise<Entry[]> {
  const found: Entry[] = [];
  for (const entry of ledger.abandoned(source.origin)) {
    const uid = await uidOf(source, entry);
    if (uid) found.push({ ...entry, uid });
    else await ledger.forget(entry);
  }
  return found;
}

/** A copy holds the original's environment, which must not reach the output channel. */
function logged(pod: HelperPod, source: Source): string {
  const manifest = JSON.stringify(pod.manifest, (key, value: unknown) =>
    key === 'env' && Array.isArray(value)
      ? value.map((it: object) => ('value' in it ? { ...it, value: MASK } : it))
      : value,
  );
  return redact(createCommand({ ...pod, manifest: JSON.parse(manifest) as RawObject }, source));
}

function explainRefusal(error: ApiError, { ref: { namespace } }: HelperPod): UserError {
  const level = /violates PodSecurity "(\w+)/.exec(error.detail ?? '')?.[1];
  if (!level) return error;
  return new UserError(
    t(
      'Namespace {0} enforces the Pod Security level "{1}", which forbids this pod. For a node test or the kernel log, set gpuDoctor.helperNamespace to a namespace that allows privileged pods, such as that of the GPU Operator. The server said: {2}',
      namespace,
      level,
      error.detail ?? '',
    ),
  );
}

/**
 * Creates the pod, lends it to `use`, and deletes it however that ends. If the deletion fails, `onLeft` is told why
 * and the pod stays in the ledger.
 */
export async function withPod<T>(
  access: Access,
  pod: HelperPod,
  use: () => Promise<T>,
  onLeft: (why: string) => void,
): Promise<T> {
  const { source, writer, ledger } = access;
  let entry = await ledger.open(pod, source.origin);
  let created: RawObject | undefined;
  let cleanUp = (): Promise<void> => remove(access, entry);
  try {
    // Never cancelled: a request that was cut off could still create the pod after we had looked for it.
    created = await writer.send({ verb: 'create', target: pod.ref, body: pod.manifest, command: logged(pod, source) });
    entry = await ledger.save({ ...entry, uid: metadata(created.metadata)?.uid });
    return await use();
  } catch (error) {
    if (created || !(error instanceof ApiError) || error.status >= 500) throw error;
    cleanUp = () => ledger.forget(entry);
    throw explainRefusal(error, pod);
  } finally {
    const left = await cleanUp().then(() => undefined, reasonOf);
    ledger.release(entry);
    if (left !== undefined) onLeft(left);
  }
}
