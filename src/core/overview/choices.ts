import { t } from '@vscode/l10n';
import type { Cluster } from '../cluster/cluster';
import { gpuModel, isGpuNode, isGpuPod } from '../cluster/gpu';
import { nodeFaults } from '../cluster/node-health';
import { namespaceOf } from '../cluster/objects/pod';
import { apparentOwner, controllerOf, templateOf, WORKLOAD_KINDS } from '../cluster/owners';
import { isTroubled, podState } from '../cluster/pod-state';
import { formatRef, nodeRef, podRef, qualifiedName, type Ref } from '../cluster/ref';
import type { Source } from '../cluster/source';
import { facts } from './row';

/** Something to pick for a diagnosis. */
export interface Choice {
  ref: Ref;
  description: string;
}

type Ranked = Choice & { gpu: boolean; troubled: boolean };

/** What uses GPUs comes first, and of each sort what is in trouble. */
function likeliestFirst(choices: Ranked[]): Choice[] {
  return choices.sort((a, b) => Number(b.gpu) - Number(a.gpu) || Number(b.troubled) - Number(a.troubled));
}

export function matching(choices: readonly Choice[], text: string, limit: number): Choice[] {
  const wanted = text.trim().toLowerCase();
  const found = choices.filter(({ ref }) => qualifiedName(ref).includes(wanted));
  const exact = ({ ref }: Choice): number => Number(ref.name === wanted || qualifiedName(ref) === wanted);
  return found.sort((a, b) => exact(b) - exact(a)).slice(0, limit);
}

export function nodeChoices(cluster: Cluster): Choice[] {
  return likeliestFirst(
    cluster.nodes().map((node) => {
      const faults = nodeFaults(node);
      const description = facts(...faults, gpuModel(node));
      return { ref: nodeRef(node), description, gpu: isGpuNode(node), troubled: faults.length > 0 };
    }),
  );
}

export function podChoices(cluster: Cluster, namespace?: string): Choice[] {
  return likeliestFirst(
    [...cluster.pods(namespace)].map((pod) => ({
      ref: podRef(pod),
      description: facts(podState(pod), pod.spec.nodeName),
      gpu: isGpuPod(pod.spec),
      troubled: isTroubled(pod),
    })),
  );
}

/** The owners of pods, custom resources among them, and the workloads that have no pod. */
export async function workloadChoices(source: Source, namespace?: string): Promise<Choice[]> {
  const choices = new Map<string, Ranked>();
  const add = (ref: Ref, gpu: boolean, troubled: boolean): void => {
    const description = facts(ref.kind, troubled && t('in trouble'));
    if (!choices.get(formatRef(ref))?.troubled) choices.set(formatRef(ref), { ref, description, gpu, troubled });
  };
  // A cluster keeps many old ReplicaSets, and one with pods is found through them.
  const kinds = WORKLOAD_KINDS.filter((kind) => kind !== 'ReplicaSet');
  const listings = await Promise.all(kinds.map(async (kind) => ({ kind, ...(await source.list(kind, namespace)) })));
  for (const { kind, items } of listings) {
    for (const workload of items.filter(({ metadata }) => !controllerOf(metadata))) {
      const spec = templateOf(workload)?.spec;
      add(
        { kind, name: workload.metadata.name, namespace: namespaceOf(workload) },
        spec !== undefined && isGpuPod(spec),
        false,
      );
    }
  }
  for (const pod of source.cluster.pods(namespace)) {
    const owner = apparentOwner(pod);
    if (owner && owner.kind !== 'Node') add(owner, isGpuPod(pod.spec), isTroubled(pod));
  }
  return likeliestFirst([...choices.values()]);
}
