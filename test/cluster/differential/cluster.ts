import { node } from '../../support/objects';

export const ZONE = 'topology.kubernetes.io/zone';
export const OLD_ZONE = 'failure-domain.beta.kubernetes.io/zone';
export const HOST = 'kubernetes.io/hostname';
export const ZONES = ['a', 'b', 'c'];
export const NAMESPACES = ['red', 'green', 'blue'];
export const NODES = Array.from({ length: 16 }, (_, index) => `node-${index}`);
export const TAINT_KEYS = ['nvidia.com/gpu', 'team', 'spot'];
export const EFFECTS = ['NoSchedule', 'NoExecute', 'PreferNoSchedule'];
export const CLAIMS = Array.from({ length: 14 }, (_, index) => `data-${index}`);

const DISKS = 'disks.example.com';
const LOCAL = 'local.example.com';
const STORAGE = 'storage.k8s.io/v1';

const object = (apiVersion, kind, name, { metadata, ...rest }) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  ...rest,
});

function randomNode({ pick, maybe, chance, between }, name) {
  return node(name, {
    gpus: pick(0, 2, 4, 8, 8),
    labels: {
      [ZONE]: maybe(0.85, () => pick(...ZONES)),
      [OLD_ZONE]: maybe(0.1, () => pick(...ZONES)),
      rack: maybe(0.8, () => `r${between(1, 4)}`),
      model: maybe(0.7, () => pick('a100', 'h100', '')),
      memory: maybe(0.7, () => pick('16', '40', '080', 'many')),
    },
    taints: TAINT_KEYS.filter(() => chance(0.1)).map((key) => `${key}=${pick('', 'x', 'y')}:${pick(...EFFECTS)}`),
    unschedulable: maybe(0.1, () => true),
    allocatable: {
      cpu: pick('4', '7500m', '16', '16'),
      memory: pick('8Gi', '17G', '64Gi'),
      pods: pick('4', '110', '110', '110', '110'),
      'ephemeral-storage': pick('10Gi', '100Gi'),
      'hugepages-2Mi': maybe(0.5, () => '1Gi'),
    },
  });
}

function randomVolume({ pick, maybe, some, between }, name, spec, phase) {
  const term = () =>
    pick(
      { matchExpressions: [{ key: ZONE, operator: pick('In', 'In', 'NotIn'), values: [pick(...ZONES)] }] },
      { matchExpressions: [{ key: HOST, operator: 'In', values: some(1, 6, () => pick(...NODES)) }] },
      { matchExpressions: [{ key: 'rack', operator: 'Exists' }] },
      { matchFields: [{ key: 'metadata.name', operator: 'In', values: [pick(...NODES)] }] },
    );
  return object('v1', 'PersistentVolume', name, {
    metadata: {
      labels: { tier: pick('fast', 'slow'), [pick(ZONE, OLD_ZONE)]: maybe(0.3, () => pick('a', 'b', 'a__c')) },
    },
    spec: {
      // No two free volumes are of one size: the scheduler would pick between them at random.
      capacity: { storage: `${between(1, 4) * 1024 + Number(/\d+$/.exec(name))}Mi` },
      accessModes: pick(['ReadWriteOnce'], ['ReadWriteOnce', 'ReadWriteMany']),
      csi: { driver: pick(DISKS, DISKS, LOCAL), volumeHandle: name },
      nodeAffinity: maybe(phase === 'Bound' ? 0.35 : 0.9, () => ({
        required: { nodeSelectorTerms: some(1, 2, term) },
      })),
      ...spec,
    },
    status: { phase },
  });
}

/** A claim, with the volume that it is bound to or that is reserved for it. */
function randomClaim(dice, namespace, name) {
  const { pick, maybe, chance, between } = dice;
  const volumeName = `${namespace}-${name}`;
  const claimRef = { namespace, name };
  const claim = (metadata, spec, phase) =>
    object('v1', 'PersistentVolumeClaim', name, {
      metadata: { namespace, ...metadata },
      spec: {
        accessModes: [pick('ReadWriteOnce', 'ReadWriteOnce', 'ReadWriteMany', 'ReadWriteOncePod')],
        resources: { requests: { storage: `${between(1, 3)}Gi` } },
        ...spec,
      },
      status: { phase },
    });
  if (chance(0.55)) {
    const annotations = { 'pv.kubernetes.io/bind-completed': 'yes' };
    const bound = claim({ annotations }, { volumeName }, chance(0.03) ? 'Lost' : 'Bound');
    return chance(0.03) ? [bound] : [bound, randomVolume(dice, volumeName, { claimRef }, 'Bound')];
  }
  const storageClassName = chance(0.1) ? pick('immediate', 'absent', undefined) : pick('static', 'zonal', 'measured');
  const waiting = claim(
    { annotations: maybe(0.08, () => ({ 'volume.kubernetes.io/selected-node': pick(...NODES) })) },
    {
      storageClassName,
      selector: maybe(0.2, () => ({ matchLabels: { tier: 'fast' } })),
      volumeMode: maybe(0.1, () => 'Block'),
      volumeName: maybe(0.03, () => volumeName),
    },
    'Pending',
  );
  return chance(0.15)
    ? [waiting, randomVolume(dice, volumeName, { claimRef, storageClassName }, 'Available')]
    : [waiting];
}

function randomStorage(dice) {
  const { pick, maybe, some, chance, between } = dice;
  const storageClass = (name, provisioner, more?) =>
    object(STORAGE, 'StorageClass', name, { provisioner, volumeBindingMode: 'WaitForFirstConsumer', ...more });
  const free = some(8, 12, (index) =>
    randomVolume(
      dice,
      `free-${index}`,
      { storageClassName: pick('static', 'static', 'zonal'), volumeMode: maybe(0.1, () => 'Block') },
      chance(0.9) ? 'Available' : 'Released',
    ),
  );
  const claims = NAMESPACES.flatMap((namespace) => CLAIMS.flatMap((name) => randomClaim(dice, namespace, name)));
  const volumes = claims.filter(({ kind }) => kind === 'PersistentVolume');
  return [
    storageClass('immediate', DISKS, { volumeBindingMode: 'Immediate' }),
    storageClass('static', 'kubernetes.io/no-provisioner'),
    storageClass('zonal', DISKS, {
      allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: ['a', 'b'] }] }],
    }),
    storageClass('measured', LOCAL),
    object(STORAGE, 'CSIDriver', LOCAL, { spec: { storageCapacity: true } }),
    ...some(4, 8, (index) =>
      object(STORAGE, 'CSIStorageCapacity', `room-${index}`, {
        metadata: { namespace: 'default' },
        storageClassName: 'measured',
        nodeTopology: maybe(0.9, () => ({ matchLabels: pick({ [HOST]: pick(...NODES) }, { [ZONE]: pick(...ZONES) }) })),
        capacity: `${between(1, 4)}Gi`,
        maximumVolumeSize: maybe(0.3, () => '2Gi'),
      }),
    ),
    ...NODES.filter(() => chance(0.8)).map((name) => {
      const driver = (id) => ({ name: id, nodeID: name, allocatable: maybe(0.7, () => ({ count: between(1, 2) })) });
      return object(STORAGE, 'CSINode', name, { spec: { drivers: [DISKS, LOCAL].map(driver) } });
    }),
    ...some(3, 6, (index) => {
      const { metadata, spec } = pick(...volumes);
      return object(STORAGE, 'VolumeAttachment', `attached-${index}`, {
        spec: { attacher: spec.csi.driver, nodeName: pick(...NODES), source: { persistentVolumeName: metadata.name } },
      });
    }),
    ...free,
    ...claims,
  ];
}

/** Everything but the pods. No priority class may preempt, so that judging a pod changes nothing. */
export function randomCluster(dice) {
  return [
    ...['low', 'high'].map((name, value) =>
      object('scheduling.k8s.io/v1', 'PriorityClass', name, { value, preemptionPolicy: 'Never' }),
    ),
    object('node.k8s.io/v1', 'RuntimeClass', 'heavy', {
      handler: 'heavy',
      overhead: { podFixed: { cpu: '1500m', memory: '1Gi' } },
    }),
    ...NAMESPACES.map((name) =>
      object('v1', 'Namespace', name, {
        metadata: { labels: { stage: dice.pick('dev', 'prod'), 'resource.kubernetes.io/admin-access': 'true' } },
      }),
    ),
    ...NODES.map((name) => randomNode(dice, name)),
    ...randomStorage(dice),
  ];
}
