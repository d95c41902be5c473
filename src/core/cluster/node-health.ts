import { t } from '@vscode/l10n';
import { gpuSign, listedGpuResources } from './gpu';
import type { Condition } from './objects/meta';
import type { Node, Taint } from './objects/node';
import { allocatableOf, capacityOf } from './requests';

const PRESSURES = new Set(['DiskPressure', 'MemoryPressure', 'PIDPressure', 'NetworkUnavailable']);

/** The kubelet's conditions that keep new pods off a node. */
export function badConditions(node: Node): Condition[] {
  return (node.status.conditions ?? []).filter(({ type, status }) =>
    type === 'Ready' ? status !== 'True' : PRESSURES.has(type) && status === 'True',
  );
}

const CORDON_TAINT =
  /^(node\.kubernetes\.io\/unschedulable|ToBeDeletedByClusterAutoscaler|karpenter\.sh\/disrupt(ed|ion))$/;
const HEALTH_TAINT = /^node\.(cloudprovider\.)?kubernetes\.io\/|[/-](not-ready|unregistered|uninitialized)$/;
const AUTOMATIC_KEYS = /(ready|unreachable|pressure|unavailable|out-of-service|unregistered|uninitialized|shutdown)$/;

/** Whether a taint mirrors a cordon or the node's health, or was set by a person to reserve the node. */
export function taintOrigin({ key }: Pick<Taint, 'key'>): 'cordon' | 'health' | 'person' {
  if (CORDON_TAINT.test(key)) return 'cordon';
  return HEALTH_TAINT.test(key) && AUTOMATIC_KEYS.test(key) ? 'health' : 'person';
}

export function isControlPlaneTaint({ key }: Pick<Taint, 'key'>): boolean {
  return /^node-role\.kubernetes\.io\/(control-?plane|master|etcd)$|^CriticalAddonsOnly$/.test(key);
}

/** The GPU resources of which some devices are registered but not healthy. */
export function unhealthyGpuResources(node: Node): string[] {
  return listedGpuResources(node).filter((resource) => allocatableOf(node, resource) < capacityOf(node, resource));
}

export function offeredGpuResources(node: Node): string[] {
  return listedGpuResources(node).filter((resource) => allocatableOf(node, resource) > 0);
}

/** Whether a node has, or had, a GPU for containers and now registers none. */
export function advertisesNoGpu(node: Node): boolean {
  const listed = listedGpuResources(node);
  if (listed.some((resource) => capacityOf(node, resource) > 0 || allocatableOf(node, resource) > 0)) return false;
  if (node.metadata.labels?.['nvidia.com/gpu.workload.config']?.startsWith('vm-')) return false;
  // Intel's label also marks the integrated graphics of ordinary machines.
  return listed.length > 0 || (gpuSign(node)?.vendor ?? 'intel') !== 'intel';
}

/** A few words for each thing that the node object itself shows to be wrong. */
export function nodeFaults(node: Node): string[] {
  return [
    ...badConditions(node).map(({ type }) => (type === 'Ready' ? t('not ready') : type)),
    ...(node.spec.unschedulable ? [t('cordoned')] : []),
    ...(unhealthyGpuResources(node).length > 0 ? [t('unhealthy GPUs')] : []),
    ...(advertisesNoGpu(node) ? [t('offers no GPU')] : []),
  ];
}
