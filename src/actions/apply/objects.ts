import { t } from '@vscode/l10n';
import { isDeepStrictEqual } from 'node:util';
import { formatRef, type Ref } from '../../core/cluster/ref';
import { isRecord, own, text } from '../../core/cluster/shape';
import type { RawObject, Source } from '../../core/cluster/source';
import { MERGE_KEYS } from '../../core/cluster/spec-patch';
import { UserError } from '../../core/cluster/user-error';

/** What the server and its controllers keep up by themselves. */
const BOOKKEEPING = {
  metadata: {
    resourceVersion: null,
    generation: null,
    managedFields: null,
    annotations: { 'deployment.kubernetes.io/revision': null, 'deprecated.daemonset.template.generation': null },
  },
  status: null,
};

export const recordOf = (value: unknown): RawObject => (isRecord(value) ? value : {});
export const metaOf = (object: RawObject, field: string): string | undefined => text(recordOf(object.metadata)[field]);

export function refOf(object: RawObject): Ref {
  const [kind = '', name = ''] = [text(object.kind), metaOf(object, 'name')];
  return { kind, name, namespace: metaOf(object, 'namespace'), apiVersion: text(object.apiVersion) };
}

/** The object as the server has it now, or nothing if there is none. */
export async function readObject(source: Source, target: Ref): Promise<RawObject | undefined> {
  const reading = await source.get(target);
  if (reading.state !== 'unseen') return reading.state === 'found' ? reading.value : undefined;
  throw new UserError(t('{0} could not be read. {1}', formatRef(target), reading.unseen.why));
}

function mergeList(old: unknown, patch: unknown[], key: string | undefined): unknown[] {
  if (!key) return patch.filter((item) => !(isRecord(item) && '$patch' in item));
  const [items, changes] = [Array.isArray(old) ? old.filter(isRecord) : [], patch.filter(isRecord)];
  const added = changes.filter((change) => !items.some((item) => item[key] === change[key]));
  return [...items, ...added]
    .map((item) => merged(item, changes.find((change) => change[key] === item[key]) ?? {}))
    .filter((item) => item.$patch !== 'delete');
}

/** Applies a strategic merge patch of the kind that our fixes make, for an object that the server cannot patch. */
export function merged(object: RawObject, patch: RawObject): RawObject {
  const entries = Object.entries({ ...object, ...patch }).flatMap(([field, value]): [string, unknown][] => {
    if (!Object.hasOwn(patch, field)) return [[field, value]];
    const old = own(object, field);
    if (Array.isArray(value)) return [[field, mergeList(old, value, own(MERGE_KEYS, field))]];
    if (value === null) return [];
    return [[field, isRecord(value) ? merged(recordOf(old), value) : value]];
  });
  return Object.fromEntries(entries);
}

/** What somebody has to edit for it to change. */
export function contentOf(object: RawObject): RawObject {
  const content = merged(object, BOOKKEEPING);
  const bare = Object.keys(recordOf(recordOf(content.metadata).annotations)).length === 0;
  return bare ? merged(content, { metadata: { annotations: null } }) : content;
}

/** The JSON merge patch that turns one object into the other. */
export function difference(from: RawObject, to: RawObject): RawObject {
  const entries = Object.keys({ ...from, ...to }).flatMap((field): [string, unknown][] => {
    const [old, value] = [own(from, field), own(to, field)];
    if (isDeepStrictEqual(old, value)) return [];
    return [[field, isRecord(old) && isRecord(value) ? difference(old, value) : (value ?? null)]];
  });
  return Object.fromEntries(entries);
}

/** Whether two objects hold the same in every field that a merge patch sets. */
export function agreeOn(patch: unknown, a: unknown, b: unknown): boolean {
  if (!isRecord(patch)) return isDeepStrictEqual(a, b);
  return Object.entries(patch).every(([field, it]) => agreeOn(it, own(recordOf(a), field), own(recordOf(b), field)));
}

/** The fields whose lists lose an entry. An entry with a merge key is followed through its changes. */
export function shortenedLists(before: unknown, after: unknown, field = ''): string[] {
  if (isRecord(before)) {
    return Object.entries(before).flatMap(([name, value]) => shortenedLists(value, own(recordOf(after), name), name));
  }
  if (!Array.isArray(before)) return [];
  const [key, kept] = [own(MERGE_KEYS, field), Array.isArray(after) ? (after as unknown[]) : []];
  return before.flatMap((item: unknown) => {
    const match = kept.find((it) => (key ? recordOf(it)[key] === recordOf(item)[key] : isDeepStrictEqual(it, item)));
    return match === undefined ? [field] : shortenedLists(item, match);
  });
}
