import { node, pod, workload } from '../support/objects';
import { startRealNode } from './real-node';
import { pluginDaemonSet } from './real-node/device-plugin';

const POOL = 'example.com/pool';
const MODEL = 'nvidia.com/gpu.product';
const A100 = 'NVIDIA-A100-SXM4-80GB';
const L4 = 'NVIDIA-L4';

const gpuNode = (name, pool, model, options) =>
  node(name, { labels: { [POOL]: pool, [MODEL]: model, 'nvidia.com/gpu.present': 'true' }, ...options });

/** The workloads that stay Pending, each with the mistake that keeps it there. */
export const STUCK = [
  {
    why: 'does not tolerate the taint of the H100 node',
    object: workload('Deployment', 'finetune', { namespace: 'ml', gpus: 2, nodeSelector: { [POOL]: 'h100' } }),
  },
  {
    why: 'has a typo in its node selector',
    object: workload('Deployment', 'embedder', { namespace: 'ml', gpus: 1, nodeSelector: { [MODEL]: 'NVIDA-L4' } }),
  },
  {
    why: 'needs 4 GPUs on one node, and the A100 nodes have 2 free each',
    object: workload('Job', 'pretrain', { namespace: 'ml', gpus: 4, nodeSelector: { [POOL]: 'a100' } }),
  },
  {
    why: 'asks for more GPUs than any node has',
    object: pod('notebook', { namespace: 'ml', gpus: 16 }),
  },
];

/** Fills an empty lab, and resolves once the real scheduler has refused every stuck workload. */
export async function createBrokenCluster(lab) {
  const holders = [
    pod('train-a', { namespace: 'research', on: 'a100-1', gpus: 4 }),
    pod('eval-a', { namespace: 'research', on: 'a100-1', gpus: 2 }),
    pod('train-b', { namespace: 'research', on: 'a100-2', gpus: 6 }),
    pod('serve', { namespace: 'ml', on: 'l4-1', gpus: 1 }),
    pod('web', { on: 'cpu-1', requests: { cpu: '2' } }),
  ];
  await lab.create(
    node('cpu-1', { labels: { [POOL]: 'general' } }),
    node('cpu-2', { labels: { [POOL]: 'general' } }),
    gpuNode('a100-1', 'a100', A100, { gpus: 8 }),
    gpuNode('a100-2', 'a100', A100, { gpus: 8 }),
    gpuNode('h100-1', 'h100', 'NVIDIA-H100-80GB-HBM3', { gpus: 8, taints: ['dedicated=training:NoSchedule'] }),
    gpuNode('l4-1', 'l4', L4, { gpus: 2 }),
    ...holders,
    ...STUCK.map(({ object }) => object),
  );
  for (const { metadata } of holders) {
    await lab.kubelet.run(metadata.namespace, metadata.name);
    lab.kubelet.setLog(metadata.namespace, metadata.name, 'main', `${metadata.name} has started.\n`);
  }
  await lab.waitFor('the scheduler to refuse the stuck pods', async () => {
    const { items } = await lab.request('GET', '/api/v1/pods');
    const refused = items.filter(({ status }) => status.conditions?.some(({ reason }) => reason === 'Unschedulable'));
    return refused.length === STUCK.length;
  });
}

const REAL_POOL = { [POOL]: 'real' };

export const STUCK_ON_REAL_NODE = {
  why: 'waits for the real node, whose device plugin does not run under the NVIDIA runtime',
  object: workload('Deployment', 'infer', { namespace: 'ml', gpus: 1, nodeSelector: REAL_POOL }),
};

/** Adds a real node with a broken device plugin, and a workload that waits for it. */
export async function addRealNode(lab) {
  lab.kubelet.leave('real-1');
  const real = await startRealNode(lab.kubeconfig, 'real-1', REAL_POOL);
  await lab.create(pluginDaemonSet({ nodeSelector: REAL_POOL }), STUCK_ON_REAL_NODE.object);
  return real;
}
