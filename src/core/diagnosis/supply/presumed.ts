import type { Cluster } from '../../cluster/cluster';
import { isGpuNode, requestsGpu } from '../../cluster/gpu';
import { isControlPlaneTaint } from '../../cluster/node-health';
import { formatTaint, type Node } from '../../cluster/objects/node';
import { stackOn } from './stack';

/** The machine types of the large clouds. One that is not a known GPU type has no GPU. */
const CLOUD_TYPE = /^[a-z]+\d[\w-]*\.\w+$|^Standard_|^[a-z]\d[a-z]?-(standard|high|custom|medium|small|micro)/;
const GPU_WORD = /(?<!no|no-|non-)gpu|nvidia/i;

/** Whether whoever named or tainted a node meant it for GPUs. */
function isCalledGpuNode({ metadata, spec }: Node): boolean {
  return [metadata.name, ...(spec.taints ?? []).map(formatTaint)].some((word) => GPU_WORD.test(word));
}

function mayHideGpu({ metadata }: Node): boolean {
  return !CLOUD_TYPE.test(metadata.labels?.['node.kubernetes.io/instance-type'] ?? '');
}

/** Of nodes with no sign of a GPU, those most likely to have one. Bare metal shows nothing until the plugin works. */
export function likeliestHosts(nodes: readonly Node[]): Node[] {
  const tests = [isCalledGpuNode, ({ spec }: Node) => !spec.taints?.some(isControlPlaneTaint)];
  return tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), nodes.filter(mayHideGpu));
}

/** Whether a node is the one place where a cluster that shows no GPU could have one. */
function isSoleHost(cluster: Cluster, node: Node): boolean {
  const hosts = cluster.nodes().some(isGpuNode) ? [] : likeliestHosts(cluster.nodes());
  return hosts.length === 1 && hosts[0] === node;
}

/** Whether a node with no sign of a GPU is to be examined as if it had one. */
export function isPresumedGpuNode(cluster: Cluster, node: Node): boolean {
  const { name } = node.metadata;
  if (isGpuNode(node) || !mayHideGpu(node)) return false;
  if (onlyHopes(cluster).has(name)) return true;
  return stackOn(cluster, name).length > 0 && (isCalledGpuNode(node) || isSoleHost(cluster, node));
}

const known = new WeakMap<Cluster, { revision: number; hopes: ReadonlySet<string> }>();

/** Where no node shows a GPU but a pod waits for one, the nodes whose plugin is that pod's only hope. */
export function onlyHopes(cluster: Cluster): ReadonlySet<string> {
  const cached = known.get(cluster);
  if (cached?.revision === cluster.revision) return cached.hopes;
  const wanted = !cluster.nodes().some(isGpuNode) && [...cluster.unscheduled()].some(({ spec }) => requestsGpu(spec));
  const hopes = new Set(wanted ? likeliestHosts(cluster.nodes()).map(({ metadata }) => metadata.name) : []);
  known.set(cluster, { revision: cluster.revision, hopes });
  return hopes;
}
