import type { Cluster } from '../cluster/cluster';
import { findIn } from '../cluster/listings';
import type { Node } from '../cluster/objects/node';
import { isFinished, type Container, type Pod, type PodSpec } from '../cluster/objects/pod';
import { allocations, type Inventory } from './inventory';
import { asksOf, podClaims, requestsOf, type PodClaim } from './pod-claims';
import { poolsOf, type Device } from './pools';

/*
 * Whether a node or a pod has GPUs by claim is written in other objects. What the latest inventory says is remembered
 * here by node and by pod, so that `isGpuNode` and `isGpuPod` can answer from the one object.
 */

const GPU_WORD = /gpu|\bmig\b|\btpu\b|neuron|gaudi|ascend|[ahbl][1-4]00?\b/i;
const OTHER_DEVICE = /compute-?domain|imex|rdma|sriov|\bnics?\b|gpudirect/i;

/** For the name of a driver, a class or a claim. */
export function namesGpu(name: string): boolean {
  return GPU_WORD.test(name) && !OTHER_DEVICE.test(name);
}

/** NVIDIA's driver lists a card a second time for passthrough. */
function isGpuDevice({ driver, attributes }: Device): boolean {
  return namesGpu(driver) && attributes?.type?.string !== 'vfio';
}

export function isGpuClass(name: string, { classes }: Inventory): boolean {
  const selectors = JSON.stringify(findIn(classes, name)?.spec.selectors ?? []);
  const driver = /device\.driver\s*==\s*\\?['"]([\w.-]+)/.exec(selectors)?.[1];
  return namesGpu(driver ?? name);
}

export interface PublishedGpus {
  /** Empty where a driver runs but its slices could not be seen. */
  devices: readonly Device[];
  /** Those that are allocated. Absent where not every claim was seen. */
  taken?: readonly Device[];
}

/** `count` is absent where only the scheduler's choice will tell. */
export interface ClaimedGpus {
  count?: number;
}

const ofNodes = new WeakMap<Node['status'], PublishedGpus | undefined>();
const ofPods = new WeakMap<NonNullable<PodSpec['resourceClaims']>, ClaimedGpus | undefined>();
const latest = new WeakMap<Cluster, { inventory: Inventory; revision: number }>();

let flips = 0;

/** Changes whenever a node, in any cluster, begins or ceases to publish GPUs. */
export function publishersRevision(): number {
  return flips;
}

export function publishedGpus(node: Node): PublishedGpus | undefined {
  return ofNodes.get(node.status);
}

function mayClaimGpu({ resources }: Container): boolean {
  return resources?.claims?.some(({ name }) => !OTHER_DEVICE.test(name)) ?? false;
}

/** Where the claims have not been seen, their names decide. */
export function claimedGpus({ resourceClaims, containers }: PodSpec): ClaimedGpus | undefined {
  // A container that is asked about on its own has only the names of its claims.
  if (!resourceClaims) return containers.some(mayClaimGpu) ? {} : undefined;
  if (ofPods.has(resourceClaims)) return ofPods.get(resourceClaims);
  return resourceClaims.some((entry) => namesGpu(Object.values(entry).join(' '))) ? {} : undefined;
}

/** NaN stands for some, but not known how many. */
function gpusIn(use: PodClaim, inventory: Inventory): number {
  const results = use.claim?.status.allocation?.devices?.results;
  if (results) return results.filter(({ driver }) => namesGpu(driver)).length;
  return requestsOf(use).reduce((sum, request) => {
    const asks = asksOf(request);
    if (!asks.some(({ deviceClassName = '' }) => isGpuClass(deviceClassName, inventory))) return sum;
    return sum + (asks.length > 1 || request.allocationMode === 'All' ? NaN : (asks[0]?.count ?? 1));
  }, 0);
}

export function notePod(pod: Pod, inventory: Inventory): void {
  const { resourceClaims } = pod.spec;
  if (!resourceClaims) return;
  const uses = podClaims(pod, inventory);
  const count = uses.reduce((sum, use) => sum + gpusIn(use, inventory), 0);
  if (count !== 0) ofPods.set(resourceClaims, count > 0 ? { count } : {});
  else if (uses.every(({ spec }) => spec)) ofPods.set(resourceClaims, undefined);
}

export const GPU_DRIVER_IMAGE = /dra-driver(-nvidia)?-gpu|nvidia.*dra-driver/;

const runsDriver = (pod: Pod): boolean =>
  !isFinished(pod) && pod.spec.containers.some(({ image = '' }) => GPU_DRIVER_IMAGE.test(image));

export const hasClaims = ({ spec }: Pod): boolean => spec.resourceClaims !== undefined;

function noteNode(node: Node, inventory: Inventory): void {
  const { cluster, slices, claims } = inventory;
  const { name } = node.metadata;
  const devices = poolsOf(slices.items).local.get(name)?.filter(isGpuDevice) ?? [];
  const publishes = devices.length > 0 || (slices.seen !== 'all' && cluster.factsOn(name, runsDriver).includes(true));
  const holders = allocations(inventory);
  const taken = claims.seen === 'all' ? devices.filter(({ id }) => holders.has(id)) : undefined;
  if (publishes !== (publishedGpus(node) !== undefined)) flips++;
  ofNodes.set(node.status, publishes ? { devices, taken } : undefined);
}

function noteAll(inventory: Inventory): void {
  const { cluster } = inventory;
  latest.set(cluster, { inventory, revision: cluster.revision });
  for (const node of cluster.nodes()) noteNode(node, inventory);
  for (const pod of cluster.podsWhere(hasClaims, true)) notePod(pod, inventory);
}

export function noteInventory(inventory: Inventory): void {
  const before = latest.get(inventory.cluster)?.inventory;
  const same = (['slices', 'claims'] as const).every((kind) => {
    const [old, now] = [before?.[kind], inventory[kind]];
    return old?.items === now.items || (old?.seen === now.seen && old.items.length + now.items.length === 0);
  });
  if (same) catchUp(inventory.cluster, 'nodes');
  else noteAll(inventory);
}

/** Applies the latest inventory to the objects that a watch has replaced since. */
export function catchUp(cluster: Cluster, which: 'nodes' | 'all' = 'all'): void {
  const known = latest.get(cluster);
  if (!known || known.revision === cluster.revision) return;
  const { slices } = known.inventory;
  // With no slice there is nothing to note of a new node.
  if (slices.seen === 'all' && slices.items.length === 0) {
    for (const pod of which === 'all' ? cluster.podsWhere(hasClaims, true) : []) notePod(pod, known.inventory);
  } else if (which === 'all') noteAll(known.inventory);
  else for (const node of cluster.nodes()) if (!ofNodes.has(node.status)) noteNode(node, known.inventory);
}
