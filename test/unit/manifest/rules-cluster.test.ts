import { node, pod, workload } from '../../support/objects';
import { ONE_GPU, podText, testRule, workloadText } from './rules-harness';

const GPU = 'nvidia.com/gpu';
const TAINT = `${GPU}=present:NoSchedule`;
const PRESENT = { 'nvidia.com/gpu.present': 'true' };
const READY = { conditions: [{ type: 'Ready', status: 'True' }] };
const gpuNode = (name, { labels = {}, ...more } = {}) =>
  node(name, { gpus: 2, labels: { ...PRESENT, ...labels }, ...more });
const model = (name) => gpuNode(name, { labels: { 'nvidia.com/gpu.product': name } });
const runtimeClass = (name, more = {}) => ({
  apiVersion: 'node.k8s.io/v1',
  kind: 'RuntimeClass',
  metadata: { name },
  handler: 'nvidia',
  ...more,
});
const limits = (entries, spec = '') => podText(spec, `resources: {limits: {${entries}}}`);
const warning = (cluster, text, on, fixed) => ({ cluster, text, on, fixed, severity: 'warning' });

const tainted = [node('cpu'), gpuNode('gpu', { taints: [TAINT] })];
const added = { key: GPU, operator: 'Exists', effect: 'NoSchedule' };
const gke = [gpuNode('gpu', { taints: [TAINT], labels: { 'cloud.google.com/gke-nodepool': 'a' } })];
const exact = `  tolerations:\n    - key: ${GPU}\n      operator: Equal\n      value: present\n      effect: NoSchedule\n`;
testRule('missing-toleration', {
  valid: {
    'one open node': { cluster: [...tainted, gpuNode('open')], text: podText() },
    'a node that is only down': {
      cluster: [gpuNode('gpu', { taints: ['node.kubernetes.io/not-ready:NoSchedule'] })],
      text: podText(),
    },
    GKE: { cluster: gke, text: podText() },
    'a live pod that has more than its template': {
      cluster: [
        ...tainted,
        workload('Job', 'j', { gpus: 1 }),
        pod('j-1', { gpus: 1, owner: 'Job/j', tolerations: [added] }),
      ],
      text: podText(),
    },
    'a class in the same file': {
      cluster: tainted,
      text: `${JSON.stringify(runtimeClass('own', { scheduling: { tolerations: [added] } }))}\n---\n${podText('runtimeClassName: own')}`,
    },
    'a queue that may add it': { cluster: tainted, text: podText().replace('app: p', 'kueue.x-k8s.io/queue-name: q') },
    'templated tolerations': { cluster: tainted, text: podText('tolerations: {{ toJson .Values.tolerations }}') },
  },
  invalid: {
    'a tainted pool': warning(tainted, podText(), GPU, podText() + exact),
    'GKE labels where a live pod got none': warning(
      [...gke, pod('old', { gpus: 1 })],
      podText(),
      GPU,
      podText() + exact,
    ),
    'no cluster, as advice': {
      text: podText(),
      on: GPU,
      severity: 'info',
      fixed: `${podText()}  tolerations:\n    - key: ${GPU}\n      operator: Exists\n      effect: NoSchedule\n`,
    },
  },
});

const SMI = 'command: [nvidia-smi]';
const terms = (...lists) =>
  'affinity:\n  nodeAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n      nodeSelectorTerms:' +
  lists.map((list) => `\n        - matchExpressions:${list.map((it) => `\n            - ${it}`).join('')}`).join('');
const expression = (key, value) =>
  `key: ${key}\n              operator: In\n              values:\n                - ${value}`;
const [onCpu, onGpu] = ['cpu', 'gpu'].map((name) => expression('kubernetes.io/hostname', name));
const marked = expression('nvidia.com/gpu.present', '"true"');
testRule('missing-affinity', {
  valid: {
    'a request among GPUs of one model': { cluster: [node('cpu'), model('T4')], text: podText() },
    'a cluster of GPU nodes only': { cluster: [gpuNode('gpu')], text: podText('', SMI) },
    'a claim': {
      cluster: [node('cpu'), gpuNode('gpu')],
      text: podText('resourceClaims: [{name: gpu, resourceClaimName: c}]', SMI),
    },
  },
  invalid: {
    'terms that allow a CPU node': warning(
      [node('cpu'), gpuNode('gpu')],
      podText(terms([onCpu], [onGpu]), SMI),
      'image',
      podText(terms([onCpu, marked], [onGpu, marked]), SMI),
    ),
    'mixed models, as advice': {
      cluster: [model('A100'), model('T4')],
      text: podText(),
      on: GPU,
      severity: 'info',
      fixed: `${podText()}${terms([expression('nvidia.com/gpu.product', 'A100')]).replace(/^/gm, '  ')}\n`,
    },
  },
});

const working = (spec) => [
  gpuNode('gpu'),
  runtimeClass('gpu'),
  pod('w', { gpus: 1, on: 'gpu', status: READY, ...spec }),
];
testRule('missing-runtime-class', {
  valid: {
    'a cluster whose pods work without one': { cluster: working({}), text: podText() },
    'another vendor': { text: limits('amd.com/gpu: 1') },
  },
  invalid: {
    'a cluster whose pods all name one': warning(
      working({ runtimeClassName: 'gpu' }),
      podText(),
      GPU,
      `${podText()}  runtimeClassName: gpu\n`,
    ),
    'no cluster, as advice': {
      text: podText(),
      on: GPU,
      severity: 'info',
      fixed: `${podText()}  runtimeClassName: nvidia\n`,
    },
  },
});

testRule('unknown-runtime-class', {
  valid: {
    'classes that were not seen': {
      cluster: [gpuNode('gpu')],
      complete: false,
      text: podText('runtimeClassName: nvidia'),
    },
  },
  invalid: {
    "the handler's name": {
      ...warning(
        [gpuNode('gpu'), runtimeClass('gpu')],
        podText('runtimeClassName: nvidia'),
        'runtimeClassName',
        podText('runtimeClassName: gpu'),
      ),
      severity: 'error',
    },
  },
});

const shared = [node('gpu', { allocatable: { [`${GPU}.shared`]: '4' } })];
testRule('unknown-gpu-resource', {
  valid: {
    'a pool scaled to zero': { cluster: [node('cpu')], text: podText('nodeSelector: {pool: gpu}') },
    'a node whose plugin is down': { cluster: [...shared, node('down', { labels: PRESENT })], text: podText() },
    "HAMi's shares": {
      cluster: [gpuNode('gpu')],
      text: limits(`${GPU}: 1, nvidia.com/gpumem: 3000, nvidia.com/gpucores: 30`),
    },
    'another scheduler': { cluster: shared, text: limits('volcano.sh/vgpu-number: 1', 'schedulerName: volcano') },
    'rarer names': { text: limits('nvidia.com/pgpu: 1, nvidia.com/mig-1g.10gb: 1, gpu.intel.com/xe: 1') },
  },
  invalid: {
    'a name that the cluster has changed': warning(shared, podText(), GPU, limits(`${GPU}.shared: 1`)),
    capitals: warning(undefined, limits('nvidia.com/GPU: 1'), 'nvidia.com/GPU', podText()),
    'a refused name': {
      text: limits('nvidia.com.gpu: 1'),
      on: 'nvidia.com.gpu',
      fixed: podText(),
      severity: 'error',
      safe: true,
    },
  },
});

const product = (name) => podText(`nodeSelector: {nvidia.com/gpu.product: ${name}}`);
testRule('selector-matches-no-node', {
  valid: { 'a model that is there': { cluster: [model('T4')], text: product('T4') } },
  invalid: {
    'a short model name': warning(
      [model('L4'), model('NVIDIA-A100')],
      product('A100'),
      'nvidia.com/gpu.product',
      product('NVIDIA-A100'),
    ),
    'a term that only a CPU node meets': warning(
      [node('cpu'), gpuNode('gpu')],
      podText(terms([onCpu])),
      'key',
      podText(terms([onGpu])),
    ),
  },
});

const sidecar = podText('', `${ONE_GPU}`).replace('gpu: 1', 'gpu: 2') + '    - {name: side, image: proxy:1}\n';
const limitRange = {
  apiVersion: 'v1',
  kind: 'LimitRange',
  metadata: { name: 'l', namespace: 'default' },
  spec: { limits: [{ type: 'Container', default: { [GPU]: '1' } }] },
};
testRule('never-fits', {
  valid: {
    'a request whose limit is a default': {
      cluster: [gpuNode('gpu'), limitRange],
      text: podText().replace('limits', 'requests'),
    },
    'GPUs that are only busy': { cluster: [gpuNode('gpu'), pod('w', { gpus: 2, on: 'gpu' })], text: podText() },
    'GPUs that are only unhealthy': {
      cluster: [gpuNode('gpu', { capacity: { [GPU]: '4' } })],
      text: limits(`${GPU}: 4`),
    },
  },
  invalid: {
    'too many GPUs': warning([gpuNode('gpu')], limits(`${GPU}: 8`), GPU, limits(`${GPU}: 2`)),
    'too much memory': warning(
      [gpuNode('gpu')],
      limits(`${GPU}: 1, memory: 1Ti`),
      'memory',
      limits(`${GPU}: 1, memory: 64Gi`),
    ),
    'a default that gives a sidecar a GPU': warning(
      [gpuNode('gpu'), limitRange],
      sidecar,
      GPU,
      sidecar.replace('gpu: 2', 'gpu: 1'),
    ),
  },
});

const deployment = (own) => workloadText('Deployment', { own });
testRule('rollout-deadlock', {
  valid: {
    'a spare GPU': { cluster: [gpuNode('gpu')], text: deployment('replicas: 1') },
    'enough replicas for one to stop': { cluster: [gpuNode('a'), gpuNode('b')], text: deployment('replicas: 4') },
  },
  invalid: {
    'the one replica that already holds the only GPU': warning(
      [
        gpuNode('gpu', { gpus: 1 }),
        pod('p-5d8f-x', { gpus: 1, on: 'gpu', owner: 'ReplicaSet/p-5d8f', labels: { 'pod-template-hash': '5d8f' } }),
      ],
      deployment(''),
      GPU,
      `${deployment('')}  strategy:\n    rollingUpdate:\n      maxSurge: 0\n      maxUnavailable: 1\n`,
    ),
    'replicas that take every GPU': warning(
      [gpuNode('gpu')],
      deployment('replicas: 2\nstrategy:\n  type: RollingUpdate'),
      'strategy',
      deployment(
        'replicas: 2\nstrategy:\n  type: RollingUpdate\n  rollingUpdate:\n    maxSurge: 0\n    maxUnavailable: 1',
      ),
    ),
  },
});
