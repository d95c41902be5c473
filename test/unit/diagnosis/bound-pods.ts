import { node, pod } from '../../support/objects';

/** A healthy GPU node whose versions can be compared. */
export function gpuNode(name, { driver = '570.10', cuda = '12.8', labels = {}, ...more } = {}) {
  const versions = { 'nvidia.com/cuda.driver-version.full': driver, 'nvidia.com/cuda.runtime-version.full': cuda };
  return node(name, { gpus: 4, labels: { 'nvidia.com/gpu.product': 'L4', ...versions, ...labels }, ...more });
}

const notReady = [{ type: 'Ready', status: 'False' }];
const main = (status) => [{ name: 'main', ready: false, ...status }];

export const running = (more = {}) => ({ containerStatuses: main({ ready: true, state: { running: {} }, ...more }) });

export const waiting = (reason, message?) => ({
  phase: 'Pending',
  containerStatuses: main({ state: { waiting: { reason, message } } }),
});

export const looping = (exit = {}) => ({
  conditions: notReady,
  containerStatuses: main({
    restartCount: 4,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { exitCode: 1, reason: 'Error', ...exit } },
  }),
});

export const exited = (exit = {}) => ({
  phase: 'Failed',
  containerStatuses: main({ state: { terminated: { exitCode: 1, reason: 'Error', ...exit } } }),
});

export const gpuPod = (name, status, more = {}) => pod(name, { on: 'a', gpus: 1, status, ...more });

/** Logs of the container `main`, by pod name. */
export const logsOf = (texts) =>
  Object.entries(texts).map(([name, text]) => ({ namespace: 'default', pod: name, container: 'main', text }));
