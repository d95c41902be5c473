import { conditionOf } from './objects/meta';
import { isTerminating, isUnscheduled, type ContainerStatus, type Pod } from './objects/pod';

/** Waiting reasons that are part of a normal start. */
const STARTING = new Set(['ContainerCreating', 'PodInitializing']);

export function allStatuses({ status }: Pod): ContainerStatus[] {
  return [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
}

function faultOf({ state }: ContainerStatus): string | undefined {
  if (state?.waiting?.reason && !STARTING.has(state.waiting.reason)) return state.waiting.reason;
  return state?.terminated?.exitCode ? (state.terminated.reason ?? 'Error') : undefined;
}

/** The word in the STATUS column of `kubectl get pods`. It is Kubernetes' own, so it is not translated. */
export function podState(pod: Pod): string {
  const { phase = 'Pending', reason, initContainerStatuses = [], containerStatuses = [] } = pod.status;
  if (phase === 'Succeeded') return 'Completed';
  if (isTerminating(pod) && phase !== 'Failed') return 'Terminating';
  if (reason) return reason;
  if (isUnscheduled(pod) && pod.spec.schedulingGates?.length) return 'SchedulingGated';
  const initFault = initContainerStatuses.map(faultOf).find(Boolean);
  if (initFault) return `Init:${initFault}`;
  const waiting = containerStatuses.map(({ state }) => state?.waiting?.reason).find(Boolean);
  return containerStatuses.map(faultOf).find(Boolean) ?? waiting ?? phase;
}

export function isReady(pod: Pod): boolean {
  const ready = conditionOf(pod.status, 'Ready');
  if (pod.status.phase !== 'Running') return false;
  return ready ? ready.status === 'True' : (pod.status.containerStatuses ?? []).every((status) => status.ready);
}

export function isCrashLooping(pod: Pod): boolean {
  return allStatuses(pod).some(({ state }) => state?.waiting?.reason === 'CrashLoopBackOff');
}

/** Whether a pod is worth a diagnosis: it has neither finished well, nor runs ready, nor is on its way out. */
export function isTroubled(pod: Pod): boolean {
  if (pod.status.phase === 'Succeeded' || isTerminating(pod)) return false;
  return !isReady(pod) || allStatuses(pod).some(faultOf);
}
