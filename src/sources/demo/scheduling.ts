import { GPU_TAINT, GPU_TOLERATION, gpuSpec, node, pending, pod, running, workload, type Story } from './build';

const A100 = { pool: 'a100', gpus: 8, model: 'NVIDIA-A100-SXM4-80GB', taints: [GPU_TAINT] };
const L4 = { pool: 'l4', gpus: 2, model: 'NVIDIA-L4', taints: [GPU_TAINT] };
const onA100 = { nodeSelector: { pool: 'a100' }, tolerations: [GPU_TOLERATION] };

export const NODES = [
  node('cpu-1', { pool: 'general' }),
  node('cpu-2', { pool: 'general' }),
  node('a100-1', A100),
  node('a100-2', A100),
  node('a100-3', A100),
  node('l4-1', L4),
  node('l4-2', L4),
];

/** The scheduler's message in this cluster, from its reasons. */
export function refusal(...reasons: string[]): string {
  return `0/${NODES.length} nodes are available: ${reasons.join(', ')}.`;
}

const selector = (nodes: number): string => `${nodes} node(s) didn't match Pod's node affinity/selector`;

/** A missing toleration: the commonest cause, and one that the scheduler does not name. */
function missingToleration(): Story {
  const { objects, home } = workload('Deployment', 'chat', 'serving', gpuSpec('vllm/vllm-openai:v0.11.0', 1), {
    replicas: 2,
  });
  const message = refusal('2 Insufficient nvidia.com/gpu', '5 node(s) had untolerated taint(s)');
  return {
    objects: [...objects, ...['4kx2p', 'm8qzt'].flatMap((id) => pending(`chat-7d9f8c6b5-${id}`, home, message))],
  };
}

/** Two mistakes at once, of which the scheduler shows only the first. */
function hiddenSelector(): Story {
  const spec = gpuSpec('quay.io/jupyter/pytorch-notebook:cuda12-latest', 1, {
    nodeSelector: { 'nvidia.com/gpu.product': 'NVIDIA-L4S' },
  });
  const { objects, home } = workload('StatefulSet', 'notebook', 'research', spec, { replicas: 1 });
  return {
    objects: [...objects, ...pending('notebook-0', home, refusal(selector(2), '5 node(s) had untolerated taint(s)'))],
  };
}

/** Enough free GPUs in all, but on no single node. */
function scatteredGpus(): Story {
  const job = (name: string, gpus: number): ReturnType<typeof workload> =>
    workload(
      'Job',
      name,
      'ml',
      gpuSpec('pytorch/pytorch:2.8.0-cuda12.8-cudnn9-runtime', gpus, { ...onA100, restartPolicy: 'Never' }),
    );
  const [first, second, third, waiting] = [job('train-a', 4), job('train-b', 6), job('train-c', 6), job('finetune', 4)];
  const embed = workload(
    'Deployment',
    'embed',
    'serving',
    gpuSpec('vllm/vllm-openai:v0.11.0', 2, { tolerations: [GPU_TOLERATION] }),
    { replicas: 1 },
  );
  return {
    objects: [
      ...[first, second, third, waiting, embed].flatMap(({ objects }) => objects),
      pod('train-a-x7k2m', first.home, running(), 'a100-1'),
      pod('embed-7d9f8c6b5-w5n9c', embed.home, running(), 'a100-1'),
      pod('train-b-p4d8s', second.home, running(), 'a100-2'),
      pod('train-c-h2v6r', third.home, running(), 'a100-3'),
      ...pending('finetune-q9b4z', waiting.home, refusal('3 Insufficient nvidia.com/gpu', selector(4))),
    ],
  };
}

export const SCHEDULING_STORIES = [missingToleration, hiddenSelector, scatteredGpus];
