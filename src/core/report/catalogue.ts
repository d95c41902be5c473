import { t } from '@vscode/l10n';
import type { Stage } from './stages';

export interface CodeInfo {
  /** Where a pod with this cause is usually stuck. */
  stage?: Stage;
  /** A few words, for rows and lists. */
  name: () => string;
}

const at = (stage: Stage | undefined, name: () => string): CodeInfo => ({ stage, name });

/** Every finding code. Codes are public and keep their meaning for good. */
export const CATALOGUE = {
  'scheduling/untolerated-taint': at('scheduled', () => t('Untolerated taint')),
  'scheduling/node-selector': at('scheduled', () => t('Node selector does not match')),
  'scheduling/pod-affinity': at('scheduled', () => t('Pod affinity cannot be met')),
  'scheduling/topology-spread': at('scheduled', () => t('Spread constraint cannot be met')),
  'scheduling/insufficient-resource': at('scheduled', () => t('Not enough free room')),
  'scheduling/request-too-large': at('scheduled', () => t('Request larger than any node')),
  'scheduling/node-cordoned': at('scheduled', () => t('Node is cordoned')),
  'scheduling/node-not-ready': at('scheduled', () => t('Node is not ready')),
  'scheduling/host-port': at('scheduled', () => t('Host port is taken')),
  'scheduling/volume': at('scheduled', () => t('Volume is not available')),
  'scheduling/fits-now': at('scheduled', () => t('Fits now, not yet placed')),
  'scheduling/undetermined': at('scheduled', () => t('Not placed, cause not visible')),
  'gpu/all-in-use': at('scheduled', () => t('GPUs are all in use')),
  'gpu/fragmented': at('scheduled', () => t('Free GPUs are scattered')),
  'gpu/request-too-large': at('scheduled', () => t('More GPUs than any node has')),
  'gpu/wrong-resource-name': at('scheduled', () => t('GPUs have another resource name')),
  'gpu/unhealthy-devices': at('scheduled', () => t('Unhealthy GPUs')),
  'gpu/not-advertised': at('scheduled', () => t('No GPU is advertised')),
  'plugin/missing': at('scheduled', () => t('No device plugin')),
  'plugin/not-on-node': at('scheduled', () => t('Device plugin is kept off the node')),
  'plugin/nvml-not-found': at('scheduled', () => t('Device plugin cannot load NVML')),
  'plugin/bad-config': at('scheduled', () => t('Device plugin rejects its configuration')),
  'plugin/mig-config': at('scheduled', () => t('MIG layout and strategy disagree')),
  'plugin/kubelet-socket': at('scheduled', () => t('Device plugin cannot register')),
  'plugin/operator-stalled': at('scheduled', () => t('GPU Operator is stalled')),
  'plugin/not-running': at('scheduled', () => t('Device plugin is down')),
  'runtime/class-missing': at('created', () => t('RuntimeClass does not exist')),
  'runtime/handler-missing': at('started', () => t('Container runtime lacks the handler')),
  'runtime/gpu-not-injected': at('running', () => t('Container got no GPU')),
  'runtime/toolkit-broken': at('started', () => t('Container toolkit fails')),
  'runtime/cdi-unresolved': at('started', () => t('CDI device does not resolve')),
  'runtime/cgroup-access-lost': at('running', () => t('Container lost its GPUs')),
  'driver/not-loaded': at('started', () => t('Driver is not loaded')),
  'driver/version-mismatch': at('started', () => t('Driver and libraries differ')),
  'driver/too-old-for-cuda': at('running', () => t('Driver is too old for the image')),
  'driver/install-failed': at('scheduled', () => t('Driver installation failed')),
  'driver/fabric-manager': at('running', () => t('Fabric Manager is down')),
  'admission/no-healthy-devices': at('admitted', () => t('No healthy GPU at admission')),
  'admission/devices-unavailable': at('admitted', () => t('Kubelet had no GPU left')),
  'admission/topology-affinity': at('admitted', () => t('No NUMA alignment')),
  'admission/shared-gpu-limit': at('admitted', () => t('Too many shares of a GPU')),
  'admission/kubelet-rejected': at('admitted', () => t('Pinned pod does not fit its node')),
  'hardware/xid': at('running', () => t('GPU fault')),
  'hardware/suspect-node': at('running', () => t('Fails on one node only')),
  'workload/xid': at('running', () => t('Program fault on the GPU')),
  'workload/cuda-oom': at('running', () => t('Out of GPU memory')),
  'workload/arch-unsupported': at('running', () => t('Build does not support this GPU')),
  'workload/shm-too-small': at('running', () => t('Shared memory is too small')),
  'workload/image-pull': at('started', () => t('Image cannot be pulled')),
  'workload/mount-failed': at('started', () => t('Volume cannot be mounted')),
  'workload/config-missing': at('started', () => t('Secret or ConfigMap is missing')),
  'workload/network-failed': at('started', () => t('Pod network cannot be set up')),
  'workload/not-created': at('created', () => t('Pods are refused at creation')),
  'workload/stuck-terminating': at('running', () => t('Deletion does not finish')),
  'workload/evicted': at('running', () => t('Evicted')),
  'workload/oom-killed': at('running', () => t('Over its memory limit')),
  'workload/crash': at('running', () => t('Program exits with an error')),
} satisfies Record<string, CodeInfo>;

export type Code = keyof typeof CATALOGUE;
