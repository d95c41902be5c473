import type { Cluster } from '../cluster/cluster';
import { isGpuNode, listedGpuResources, NVIDIA_GPU } from '../cluster/gpu';
import type { Node } from '../cluster/objects/node';
import { eachInPieces, type Pause } from '../cluster/pause';
import { podsApparentlyOf, possibleGpuPods } from '../cluster/pod-queries';
import { warmUp } from '../diagnosis/warm-up';
import { makesNodes, nodesOffering, reservedBy, roomOn } from './rules/support/survey';

const warmed = new WeakSet<Cluster>();

function warmNode(node: Node): void {
  reservedBy(node);
  if (isGpuNode(node)) for (const resource of [...listedGpuResources(node), 'cpu', 'memory']) roomOn(node, resource);
}

/** As `warmUp`, with what the lint rules keep as well. Once all pods have been seen, there is no need to do it again. */
export async function warmUpRules(cluster: Cluster, pause: Pause): Promise<void> {
  if (warmed.has(cluster)) return;
  const isComplete = cluster.podCoverage().seen === 'all';
  await warmUp(cluster, pause);
  await eachInPieces(cluster.nodes(), warmNode, pause);
  for (const namespace of cluster.namespaces()) {
    await pause();
    if (possibleGpuPods(cluster, namespace).length > 0) podsApparentlyOf(cluster, { kind: 'Pod', name: '', namespace });
  }
  await pause();
  makesNodes(cluster);
  await pause();
  nodesOffering(cluster, [NVIDIA_GPU]);
  if (isComplete) warmed.add(cluster);
}
