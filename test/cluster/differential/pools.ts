import { node, pod } from '../../support/objects';

const POOLS = ['a100', 'h100', 'l4'];
const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane:NoSchedule';

/** A small cluster as teams run them: a control plane, CPU nodes and pools of GPU nodes, some fenced, cordoned or full. */
export function randomPools({ pick, maybe, chance, between, some }, candidates) {
  const specs = [
    ...some(0, 1, () => ({ taints: [CONTROL_PLANE] })),
    ...some(1, 3, () => ({ allocatable: { cpu: '8' } })),
  ];
  const pools = POOLS.slice(0, between(1, 3)).map((name) => {
    const taint = maybe(0.6, () => pick('nvidia.com/gpu=present', `dedicated=${name}`, 'team=research'));
    const gpus = pick(2, 4, 8);
    specs.push(...some(1, 3, () => ({ gpus, labels: { pool: name }, taints: taint ? [`${taint}:NoSchedule`] : [] })));
    return { name, key: taint?.split('=')[0] };
  });
  const objects = specs.map((spec, at) => node(`node-${at}`, { ...spec, unschedulable: maybe(0.15, () => true) }));
  const residents = specs.flatMap(({ gpus }, at) => {
    const held = gpus && pick(0, 0, gpus - 1, gpus);
    return held ? { pod: pod(`resident-${at}`, { namespace: 'others', on: `node-${at}`, gpus: held }) } : [];
  });
  const candidate = (_, at) => {
    const { name, key } = pick(...pools);
    return pod(`candidate-${at}`, {
      namespace: 'red',
      gpus: pick(1, 1, 2, 2, 4, 16),
      requests: { cpu: pick('1', '1', '1', '4', '32') },
      nodeSelector: maybe(0.5, () => ({ pool: chance(0.85) ? name : name.toUpperCase() })),
      tolerations: maybe(key ? 0.5 : 0, () => [{ key, operator: 'Exists' }]),
    });
  };
  const namespaces = ['red', 'others'].map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }));
  return {
    objects: [...namespaces, ...objects],
    residents,
    nominees: [],
    candidates: Array.from({ length: candidates }, candidate),
  };
}
