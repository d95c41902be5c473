import type { Cluster } from '../cluster/cluster';
import { distinctUnseen, type Unseen } from '../cluster/coverage';
import { isGpuPod } from '../cluster/gpu';
import type { Pause } from '../cluster/pause';
import { possibleGpuPods } from '../cluster/pod-queries';
import { formatRef, nodeRef, podRef } from '../cluster/ref';
import { catchUp } from '../devices/gpus';
import type { Problem } from '../diagnosis/problems';
import { groupNodes } from './groups';
import { summarizeNode, type NodeSummary } from './nodes';
import { summarizePod, worstPodFirst, type PodSummary } from './pods';
import { statusRank } from './row';

/** A cluster, sorted and grouped for the sidebar. Rows are worded from it only when they are shown. */
export interface Overview {
  cluster: Cluster;
  namespace?: string;
  problems: readonly Problem[];
  unexamined: number;
  /** The worst problem of each pod and node, by `formatRef`. */
  problemOf: ReadonlyMap<string, Problem>;
  /** Worst first, as are the other lists of nodes and pods. */
  gpuNodes: NodeSummary[];
  otherNodes: NodeSummary[];
  /** Empty while the GPU nodes are few. */
  groups: Map<string, NodeSummary[]>;
  /** By namespace. */
  gpuPods: Map<string, PodSummary[]>;
  gaps: Unseen[];
}

export interface OverviewOptions {
  /** Narrows the pods. Nodes belong to no namespace. */
  namespace?: string;
  /** How many subjects have not been diagnosed yet. */
  unexamined?: number;
  pause?: Pause;
}

const OBJECTS_PER_PIECE = 500;

export async function buildOverview(
  cluster: Cluster,
  problems: readonly Problem[],
  { namespace, unexamined = 0, pause }: OverviewOptions = {},
): Promise<Overview> {
  catchUp(cluster);
  const suspicions = new Map(problems.map((it) => [it.suspect, { ...it, severity: 'warning' as const }]));
  const problemOf = new Map(
    problems.toReversed().flatMap((problem) => problem.members.map((member) => [formatRef(member), problem] as const)),
  );
  let handled = 0;

  const nodes: NodeSummary[] = [];
  for (const node of cluster.nodes()) {
    nodes.push(
      summarizeNode(node, cluster, problemOf.get(formatRef(nodeRef(node))) ?? suspicions.get(node.metadata.name)),
    );
    if (++handled % OBJECTS_PER_PIECE === 0) await pause?.();
  }
  nodes.sort((a, b) => statusRank(a.status) - statusRank(b.status));

  const gpuPods = new Map<string, PodSummary[]>();
  for (const name of namespace === undefined ? cluster.namespaces() : [namespace]) {
    const pods: PodSummary[] = [];
    for (const pod of possibleGpuPods(cluster, name)) {
      if (isGpuPod(pod.spec)) pods.push(summarizePod(pod, problemOf.get(formatRef(podRef(pod)))));
      if (++handled % OBJECTS_PER_PIECE === 0) await pause?.();
    }
    if (pods.length > 0) gpuPods.set(name, pods.sort(worstPodFirst));
  }

  const gpuNodes = nodes.filter(({ gpu }) => gpu);
  const coverage = [cluster.nodeCoverage(), cluster.podCoverage(namespace), cluster.podCoverage()];
  return {
    cluster,
    namespace,
    problems,
    unexamined,
    problemOf,
    gpuNodes,
    otherNodes: nodes.filter(({ gpu }) => !gpu),
    groups: groupNodes(gpuNodes),
    gpuPods,
    gaps: distinctUnseen(coverage.filter(({ seen }) => seen !== 'all').map(({ unseen }) => unseen)),
  };
}
