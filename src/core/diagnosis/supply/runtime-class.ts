import { t } from '@vscode/l10n';
import type { Cluster } from '../../cluster/cluster';
import { gpuRequests, requestsGpu, vendorOf } from '../../cluster/gpu';
import { memoized, memoizedByRevision } from '../../cluster/memo';
import { offeredGpuResources } from '../../cluster/node-health';
import type { Node } from '../../cluster/objects/node';
import type { Pod } from '../../cluster/objects/pod';
import { isReady } from '../../cluster/pod-state';
import { podRef } from '../../cluster/ref';
import type { Source } from '../../cluster/source';
import type { Evidence } from '../../report/report';
import { fieldEvidence } from '../evidence';
import { platformOf } from './platform';
import { memberOf, stackOn, type Member } from './stack';

/** Whether GPU workloads must name a RuntimeClass to get their GPU. */
export interface ClassNeed {
  need: 'needed' | 'not-needed' | 'unknown';
  className?: string;
  evidence: Evidence[];
}

const UNKNOWN: ClassNeed = { need: 'unknown', evidence: [] };

function classOf(pod: Pod): Evidence {
  return fieldEvidence(podRef(pod), 'spec.runtimeClassName', pod.spec.runtimeClassName ?? t('Not set.'));
}

function cdiStrategy({ pod, container }: Member): string | undefined {
  const { env = [] } = pod.spec.containers.find(({ name }) => name === container) ?? {};
  return env.find(({ name, value }) => name === 'DEVICE_LIST_STRATEGY' && value?.includes('cdi-'))?.value;
}

function needOfPlugin(plugin: Member, node: Node, cluster: Cluster): ClassNeed {
  const { pod, operand } = plugin;
  const className = pod.spec.runtimeClassName;
  const strategy = cdiStrategy(plugin);
  if (strategy) {
    return { need: 'not-needed', evidence: [fieldEvidence(podRef(pod), 'env', `DEVICE_LIST_STRATEGY=${strategy}`)] };
  }
  if (!className) return { need: 'not-needed', evidence: [classOf(pod)] };
  // Without CDI, the Operator's toolkit makes nvidia the default runtime, except where the distribution overwrites that.
  const setsDefault = operand && stackOn(cluster, node.metadata.name).some(({ part }) => part === 'toolkit');
  if (setsDefault && !/k3s|rke2/.test(platformOf(node))) return UNKNOWN;
  return { need: 'needed', className, evidence: [classOf(pod)] };
}

const usesNvidia = ({ spec }: Pod): boolean =>
  requestsGpu(spec) && [...gpuRequests(spec).keys()].some((it) => vendorOf(it) === 'nvidia');

/** Of a node's residents, the workloads that run with an NVIDIA GPU. */
export const workingGpuPods = memoized((residents: readonly Pod[]): readonly Pod[] =>
  residents.filter((pod) => usesNvidia(pod) && isReady(pod) && !memberOf(pod)),
);

function judge(cluster: Cluster): ClassNeed {
  const nodes = cluster.nodes().filter((node) => offeredGpuResources(node).some((name) => vendorOf(name) === 'nvidia'));
  const plugins = nodes.flatMap((node) =>
    stackOn(cluster, node.metadata.name)
      .filter(({ part, vendor, pod }) => part === 'plugin' && vendor === 'nvidia' && isReady(pod))
      .map((plugin) => ({ plugin, node })),
  );
  const byPlugin = plugins.map(({ plugin, node }) => needOfPlugin(plugin, node, cluster));
  const notNeeded = byPlugin.every(({ need }) => need === 'not-needed') ? byPlugin[0] : undefined;
  // A plugin with no class may reach the driver in its own way, so only CDI settles it against what the workloads do.
  if (notNeeded && plugins.every(({ plugin }) => cdiStrategy(plugin))) return notNeeded;
  const working = nodes.flatMap(({ metadata }) => workingGpuPods(cluster.residents(metadata.name)));
  const without = working.find(({ spec }) => !spec.runtimeClassName);
  const needed = byPlugin.find(({ need }) => need === 'needed');
  // A pod with no class can be Ready and have no GPU, so it casts doubt on the plugin's word and does not overturn it.
  if (without)
    return needed ? { ...UNKNOWN, className: needed.className } : { need: 'not-needed', evidence: [classOf(without)] };
  const className = working[0]?.spec.runtimeClassName;
  if (!className || working.some(({ spec }) => spec.runtimeClassName !== className))
    return needed ?? notNeeded ?? UNKNOWN;
  return { need: 'needed', className, evidence: [...working.slice(0, 3).map(classOf), ...(needed?.evidence ?? [])] };
}

/** Judged from nodes and pods alone, and kept until they change, so it is cheap enough for each keystroke. */
const runtimeClassNeedIn = memoizedByRevision(judge);

/** The same, but a class that has been deleted since those pods started is not recommended. */
export async function runtimeClassNeed(source: Source): Promise<ClassNeed> {
  const judged = runtimeClassNeedIn(source.cluster);
  if (judged.need !== 'needed') return judged;
  const { items, seen } = await source.list('RuntimeClass');
  return seen === 'all' && !items.some(({ metadata }) => metadata.name === judged.className) ? UNKNOWN : judged;
}
