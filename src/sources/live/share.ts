/** Parts that the replicas of a workload or the nodes of a pool have alike, and that nothing is remembered by. */
const SHARED = new Set([
  'labels',
  'annotations',
  'ownerReferences',
  'containers',
  'initContainers',
  'tolerations',
  'volumes',
  'affinity',
  'nodeSelector',
  'lastState',
  'capacity',
  'allocatable',
]);

/**
 * Makes a newly read value use the equal strings and parts of `like`, so that they are held once. A list is sorted by
 * name, so the item before is usually a sibling. Returns whether the two are equal.
 */
export function shareWith(value: unknown, like: unknown): boolean {
  if (typeof value !== 'object' || typeof like !== 'object' || !value || !like) return value === like;
  const [ours, theirs] = [value as Record<string, unknown>, like as Record<string, unknown>];
  let equal = Array.isArray(ours) === Array.isArray(theirs);
  let size = 0;
  for (const key in ours) {
    size++;
    const other = theirs[key];
    if (!shareWith(ours[key], other)) equal = false;
    else if (typeof other === 'string' || SHARED.has(key)) ours[key] = other;
  }
  return equal && size === Object.keys(theirs).length;
}
