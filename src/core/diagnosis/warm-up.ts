import type { Cluster } from '../cluster/cluster';
import { gpuModel, gpuSign, isGpuNode, registeredGpus } from '../cluster/gpu';
import { isTerminating } from '../cluster/objects/pod';
import type { Pause } from '../cluster/pause';
import { possibleGpuPods } from '../cluster/pod-queries';
import { isTroubled } from '../cluster/pod-state';
import { hasClaims } from '../devices/gpus';
import { describeHolders } from '../scheduling/describe';
import { holdersOf } from '../scheduling/holders';
import { isManagedCloudNode } from './supply/platform';
import { workingClass } from './supply/runtime-class';
import { stackOn } from './supply/stack';
import { isAutoscaler } from './waits/autoscaler-presence';

const NODES_PER_PIECE = 10;

/**
 * Works out, in pieces, what is kept for each node and namespace. The first question about a large cluster would
 * otherwise do all of it in one go. After that, only what has changed costs anything.
 */
export async function warmUp(cluster: Cluster, pause: Pause): Promise<void> {
  for (const [at, node] of cluster.nodes().entries()) {
    const { name } = node.metadata;
    if (at % NODES_PER_PIECE === 0) await pause();
    cluster.usage(name);
    isManagedCloudNode(node);
    stackOn(cluster, name);
    if (!isGpuNode(node)) continue;
    gpuSign(node);
    gpuModel(node);
    cluster.factsOn(name, workingClass);
    for (const { resource } of registeredGpus(node)) describeHolders(holdersOf(resource, name, cluster));
  }
  for (const namespace of cluster.namespaces()) {
    for (const test of [isTroubled, isTerminating, isAutoscaler, hasClaims]) {
      cluster.podsWhere(test, true, namespace);
      await pause();
    }
    possibleGpuPods(cluster, namespace);
    await pause();
  }
}
