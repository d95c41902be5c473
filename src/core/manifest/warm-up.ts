import { isGpuNode, listedGpuResources, NVIDIA_GPU } from '../cluster/gpu';
import type { Cluster } from '../cluster/cluster';
import type { Node } from '../cluster/objects/node';
import { podsApparentlyOf, possibleGpuPods } from '../cluster/pod-queries';
import { isManagedCloudNode } from '../diagnosis/supply/platform';
import { workingClass } from '../diagnosis/supply/runtime-class';
import { stackOn } from '../diagnosis/supply/stack';
import { isAutoscaler } from '../diagnosis/waits/autoscaler-presence';
import { makesNodes, nodesOffering, reservedBy, roomOn } from './rules/support/survey';

const NODES_A_TURN = 100;

const warmed = new WeakSet<Cluster>();

function warmNode(cluster: Cluster, node: Node): void {
  const { name } = node.metadata;
  isManagedCloudNode(node);
  reservedBy(node);
  if (!isGpuNode(node)) return;
  for (const resource of [...listedGpuResources(node), 'cpu', 'memory']) roomOn(node, resource);
  stackOn(cluster, name);
  cluster.factsOn(name, workingClass);
  cluster.usage(name);
}

/**
 * Works out, a little at a time, what is kept for each node and namespace. The first lint of a large cluster would
 * otherwise do it all at once. Later ones only redo what has changed.
 */
export async function warmUp(cluster: Cluster, pause: () => Promise<void>): Promise<void> {
  if (warmed.has(cluster)) return;
  for (const [index, node] of cluster.nodes().entries()) {
    if (index % NODES_A_TURN === 0) await pause();
    warmNode(cluster, node);
  }
  for (const namespace of cluster.namespaces()) {
    await pause();
    cluster.podsWhere(isAutoscaler, true, namespace);
    await pause();
    if (possibleGpuPods(cluster, namespace).length === 0) continue;
    await pause();
    podsApparentlyOf(cluster, { kind: 'Deployment', name: '', namespace });
  }
  await pause();
  makesNodes(cluster);
  await pause();
  nodesOffering(cluster, [NVIDIA_GPU]);
  warmed.add(cluster);
}
