import { claiming } from '../../support/devices';
import { CLAIMS, EFFECTS, HOST, NAMESPACES, NODES, TAINT_KEYS, ZONE, ZONES } from './cluster';
import { DEVICE_CLAIMS } from './devices';

const APPS = ['train', 'serve', 'cache'];
const required = (value) => ({ requiredDuringSchedulingIgnoredDuringExecution: value });

function container({ pick, maybe }, name, port) {
  const hugePages = maybe(0.03, () => '600Mi');
  return {
    name,
    image: 'trainer:1',
    resources: {
      requests: {
        cpu: hugePages ? '100m' : maybe(0.5, () => pick('0', '100m', '0.5', '1', '2500m')),
        memory: maybe(0.4, () => pick('0', '500M', '1Gi', '4Gi')),
        'ephemeral-storage': maybe(0.05, () => '6Gi'),
      },
      limits: {
        cpu: maybe(0.05, () => '3'),
        'nvidia.com/gpu': maybe(0.2, () => pick('0', '1', '1', '2', '4')),
        'hugepages-2Mi': hugePages,
      },
    },
    ports: port && [port],
  };
}

function labelSelector({ pick, maybe }) {
  return pick(
    { matchLabels: { app: pick(...APPS) } },
    { matchLabels: { app: pick(...APPS) } },
    { matchLabels: { app: pick(...APPS, 'new'), role: maybe(0.5, () => 'lead') } },
    {
      matchExpressions: [{ key: 'app', operator: pick('In', 'NotIn'), values: [pick(...APPS), pick(...APPS, 'new')] }],
    },
    pick({ matchExpressions: [{ key: 'role', operator: pick('Exists', 'DoesNotExist') }] }, {}, undefined),
  );
}

function podTerm(dice, topologyKeys) {
  const { pick, maybe, some, chance } = dice;
  const selector = labelSelector(dice);
  return {
    topologyKey: pick(...topologyKeys),
    labelSelector: selector,
    namespaces: maybe(0.2, () => some(1, 2, () => pick(...NAMESPACES))),
    namespaceSelector: maybe(0.25, () =>
      pick(
        {},
        { matchLabels: { stage: 'prod' } },
        { matchLabels: { 'kubernetes.io/metadata.name': pick(...NAMESPACES) } },
      ),
    ),
    ...(selector && chance(0.15) && { [pick('matchLabelKeys', 'mismatchLabelKeys')]: ['revision'] }),
  };
}

function nodeTerm({ pick, some, chance }) {
  const requirement = () =>
    pick(
      { key: 'model', operator: pick('In', 'NotIn'), values: some(1, 2, () => pick('a100', 'h100', '')) },
      { key: ZONE, operator: pick('In', 'NotIn'), values: some(1, 2, () => pick(...ZONES)) },
      { key: pick('rack', 'model'), operator: pick('Exists', 'DoesNotExist') },
      { key: 'memory', operator: pick('Gt', 'Lt'), values: [pick('16', '40', '79', 'x')] },
    );
  const name = () => ({ key: 'metadata.name', operator: pick('In', 'NotIn'), values: [pick(...NODES)] });
  return {
    matchExpressions: some(chance(0.2) ? 0 : 1, 2, requirement),
    matchFields: chance(0.2) ? some(1, 2, name) : [],
  };
}

function toleration({ pick, maybe, chance }) {
  const effect = maybe(0.5, () => pick(...EFFECTS));
  if (chance(0.1)) return { operator: 'Exists', effect };
  const key = pick(...TAINT_KEYS, 'node.kubernetes.io/unschedulable');
  return {
    key,
    effect,
    ...pick({ operator: 'Exists' }, { operator: pick('Equal', undefined), value: pick('', 'x', 'y') }),
  };
}

function spreadConstraint(dice, topologyKey, app) {
  const { pick, maybe, chance, between } = dice;
  const selector = chance(0.6) ? { matchLabels: { app } } : labelSelector(dice);
  const hard = chance(0.85);
  return {
    topologyKey,
    maxSkew: pick(1, 1, 2),
    whenUnsatisfiable: hard ? 'DoNotSchedule' : 'ScheduleAnyway',
    labelSelector: selector,
    minDomains: maybe(hard ? 0.2 : 0, () => between(1, 5)),
    nodeAffinityPolicy: pick(undefined, 'Honor', 'Ignore'),
    nodeTaintsPolicy: pick(undefined, 'Honor', 'Ignore'),
    matchLabelKeys: maybe(selector ? 0.15 : 0, () => ['revision']),
  };
}

function volume({ pick, chance }, index) {
  const readOnly = chance(0.5);
  const disk = pick(
    { gcePersistentDisk: { pdName: 'disk', readOnly } },
    { awsElasticBlockStore: { volumeID: 'disk', readOnly } },
    { iscsi: { targetPortal: '127.0.0.1', iqn: 'iqn.2001-04.com.example:disk', lun: 0, readOnly } },
    { rbd: { monitors: [pick('m1', 'm2')], image: 'disk', pool: pick(undefined, 'rbd', 'other'), readOnly } },
  );
  const template = { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } };
  const absent = pick(
    { persistentVolumeClaim: { claimName: 'absent' } },
    { ephemeral: { volumeClaimTemplate: template } },
  );
  const claim = chance(0.03) ? absent : { persistentVolumeClaim: { claimName: pick(...CLAIMS) } };
  return { name: `volume-${index}`, ...(chance(0.25) ? disk : claim) };
}

/** What residents and candidates have in common. */
function basePod(dice, name, app, spec) {
  const { pick, maybe, some, chance } = dice;
  const hostNetwork = chance(0.1);
  const numbers = [pick(8000, 8001), 8002];
  const port = () => {
    const number = maybe(0.25, () => numbers.shift());
    const where = {
      protocol: pick(undefined, 'TCP', 'UDP'),
      hostIP: pick(undefined, '0.0.0.0', '127.0.0.1', '127.0.0.2'),
    };
    return number && { containerPort: number, hostPort: maybe(hostNetwork ? 0 : 0.8, () => number), ...where };
  };
  const initContainer = (index) => ({
    ...container(dice, `init-${index}`, port()),
    restartPolicy: maybe(0.5, () => 'Always'),
  });
  const initContainers = maybe(0.3, () => some(1, 3, initContainer));
  const containers = some(1, 2, (index) => container(dice, `main-${index}`, port()));
  // Pod-level values must cover those of the containers.
  const podLevel = initContainers || containers.length > 1 ? undefined : maybe(0.2, () => pick('requests', 'limits'));
  const labels = {
    app,
    role: maybe(0.3, () => 'lead'),
    revision: maybe(0.7, () => pick('1', '2')),
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: pick('red', ...NAMESPACES), labels },
    spec: {
      containers,
      initContainers,
      hostNetwork,
      resources: podLevel && { [podLevel]: { cpu: pick('3', '5'), memory: maybe(0.5, () => '6Gi') } },
      runtimeClassName: maybe(0.08, () => 'heavy'),
      priorityClassName: pick('low', 'high'),
      volumes: maybe(0.4, () => some(1, 2, (index) => volume(dice, index))),
      ...spec,
    },
  };
}

function resizing({ pick, maybe }, { spec }) {
  const requests = () => ({ cpu: pick('50m', '2', '6'), memory: maybe(0.5, () => '5Gi') });
  const status = ({ name, image }) => ({
    ...{ name, image, imageID: image, ready: true, restartCount: 0 },
    resources: maybe(0.9, () => ({ requests: requests() })),
    allocatedResources: maybe(0.7, requests),
  });
  return {
    containerStatuses: spec.containers.map(status),
    initContainerStatuses: spec.initContainers?.map(status),
    conditions: [{ type: 'PodResizePending', status: 'True', reason: pick('Deferred', 'Infeasible') }],
  };
}

const repelling = (dice, odds) =>
  dice.maybe(odds, () => ({ podAntiAffinity: required([podTerm(dice, [HOST, HOST, HOST, 'rack'])]) }));

export function randomResidents(dice) {
  const { pick, chance, some } = dice;
  const residents = some(30, 45, (index) => {
    const pod = basePod(dice, `resident-${index}`, pick(...APPS), {
      nodeName: pick(...NODES),
      affinity: repelling(dice, 0.15),
    });
    const phase = chance(0.15) ? pick('Succeeded', 'Failed') : pick('Running', 'Running', 'Pending');
    return { pod: { ...pod, status: { phase, ...(chance(0.15) && resizing(dice, pod)) } }, terminating: chance(0.12) };
  });
  // Finished pods come first. The scheduler keeps host ports in a set, and would forget one that two pods had at once.
  const isLive = ({ pod }) => Number(['Running', 'Pending'].includes(pod.status.phase));
  return residents.sort((a, b) => isLive(a) - isLive(b));
}

export function randomNominees(dice) {
  return dice.some(3, 6, (index) => ({
    pod: basePod(dice, `nominee-${index}`, dice.pick(...APPS), { affinity: repelling(dice, 0.4) }),
    node: dice.pick(...NODES),
  }));
}

export function randomCandidate(dice, name) {
  const { pick, maybe, some } = dice;
  const podTerms = () => required(some(1, pick(1, 2), () => podTerm(dice, [HOST, ZONE, 'rack'])));
  const spreadKeys = () => pick([ZONE], [HOST], ['rack'], [ZONE, HOST], ['rack', ZONE]);
  const app = pick(...APPS, 'new');
  return basePod(dice, name, app, {
    ...maybe(0.35, () => claiming(...new Set(some(1, pick(1, 2), () => pick(...DEVICE_CLAIMS))))),
    tolerations: maybe(0.6, () => some(1, 3, () => toleration(dice))),
    nodeSelector: maybe(0.12, () => ({ model: pick('a100', 'h100', ''), [ZONE]: maybe(0.3, () => pick(...ZONES)) })),
    affinity: {
      nodeAffinity: maybe(0.25, () => required({ nodeSelectorTerms: some(1, 3, () => nodeTerm(dice)) })),
      podAffinity: maybe(0.18, podTerms),
      podAntiAffinity: maybe(0.18, podTerms),
    },
    topologySpreadConstraints: maybe(0.35, () => spreadKeys().map((key) => spreadConstraint(dice, key, app))),
  });
}
