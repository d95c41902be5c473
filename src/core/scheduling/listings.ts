import type { Listing } from '../cluster/source';

interface Named {
  metadata: { name: string; namespace?: string };
}

const indexes = new WeakMap<readonly Named[], Map<string, Named[]>>();

/** The object of that name. Not finding it proves nothing unless the whole listing was seen. */
export function findIn<T extends Named>({ items }: Listing<T>, name: string, namespace?: string): T | undefined {
  let index = indexes.get(items);
  if (!index) indexes.set(items, (index = groupBy(items, (item) => item.metadata.name)));
  const named = index.get(name) as T[] | undefined;
  return named?.find(({ metadata }) => namespace === undefined || (metadata.namespace ?? 'default') === namespace);
}

/** Items with no key are left out. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string | undefined): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) addTo(groups, key, item);
  }
  return groups;
}

export function addTo<T>(groups: Map<string, T[]>, key: string, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}
