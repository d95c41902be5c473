import { node, pod, workload } from './objects';

export const NVML_MISSING = [
  'I0301 10:00:00.000001       1 main.go:176] Starting Plugins.',
  'I0301 10:00:00.000002       1 factory.go:107] Detected non-NVML platform: could not load NVML library: libnvidia-ml.so.1: cannot open shared object file: No such file or directory',
  'I0301 10:00:00.000003       1 main.go:287] No devices found. Waiting indefinitely.',
].join('\n');
export const REGISTERED =
  "I0301 10:00:00.000004       1 server.go:146] Registered device plugin for 'nvidia.com/gpu' with Kubelet";

export const PLUGIN = 'nvidia-device-plugin-ctr';

/** A node whose labels show a GPU. `info` goes into `nodeInfo`. */
export function gpuNode(name = 'n', { labels = {}, info = {}, conditions = [], ...options } = {}) {
  const built = node(name, { labels: { 'nvidia.com/gpu.present': 'true', ...labels }, ...options });
  const ready = conditions.some(({ type }) => type === 'Ready') ? [] : built.status.conditions;
  return { ...built, status: { ...built.status, nodeInfo: info, conditions: [...ready, ...conditions] } };
}

export function pluginSet(options = {}, container = PLUGIN) {
  const containers = [{ name: container, image: 'k8s-device-plugin:v0.15.0' }];
  return workload('DaemonSet', 'plugin', { namespace: 'kube-system', containers, ...options });
}

const STATES = {
  ready: { ready: true, state: { running: {} } },
  unready: { state: { running: {} } },
  creating: { state: { waiting: { reason: 'ContainerCreating' } } },
  pull: { state: { waiting: { reason: 'ImagePullBackOff' } } },
  crash: { restartCount: 4, state: { waiting: { reason: 'CrashLoopBackOff' } } },
};

/** A DaemonSet's pod. With `init`, the state is that of this init container. `ended` is how its last run ended. */
export function stackPod(name, container, { state = 'ready', init, ended, on = 'n', resources, ...more } = {}) {
  const terminated = { exitCode: 1, reason: 'Error', ...ended };
  const status = { name: init ?? container, ...STATES[state], ...(state === 'crash' && { lastState: { terminated } }) };
  const waiting = { name: container, state: { waiting: { reason: 'PodInitializing' } } };
  return pod(`${name}-${on}`, {
    namespace: 'kube-system',
    on,
    owner: `DaemonSet/${name}`,
    containers: [{ name: container, image: `${name}:1`, resources }],
    ...(init && { initContainers: [{ name: init }] }),
    status: init
      ? { phase: 'Pending', initContainerStatuses: [status], containerStatuses: [waiting] }
      : { containerStatuses: [status] },
    ...more,
  });
}

export function operand(name, container, options = {}) {
  return stackPod(name, container, { labels: { 'app.kubernetes.io/managed-by': 'gpu-operator' }, ...options });
}

export function logOf({ metadata, spec }, text, more = {}) {
  const container = (spec.initContainers ?? spec.containers)[0].name;
  return { namespace: metadata.namespace, pod: metadata.name, container, text, ...more };
}

export function runtimeClass(name = 'nvidia', handler = name) {
  return { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name }, handler };
}
