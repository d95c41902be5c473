import { event } from './objects/event';
import { limitRange } from './objects/limit-range';
import { namespace } from './objects/meta';
import { node, runtimeClass } from './objects/node';
import { pod } from './objects/pod';
import {
  csiDriver,
  csiNode,
  persistentVolume,
  storageCapacity,
  storageClass,
  volumeAttachment,
  volumeClaim,
} from './objects/storage';
import { workload } from './objects/workload';
import type { Shape, Shaped } from './shape';

export interface KindInfo<T = unknown> {
  /** The API's own name for the kind. */
  kind: string;
  /** Empty for the core group. */
  group: string;
  /** Best first. */
  versions: string[];
  plural: string;
  namespaced: boolean;
  shape: Shape<T>;
}

function define<T>(kind: string, resource: string, scope: 'namespaced' | 'cluster', shape: Shape<T>): KindInfo<T> {
  const [name = '', versions = ''] = resource.split('/');
  const [plural = '', ...group] = name.split('.');
  return {
    kind,
    group: group.join('.'),
    versions: versions.split(','),
    plural,
    namespaced: scope !== 'cluster',
    shape,
  };
}

/** Every kind that a check can ask a source for. Sources need no other change to serve a new row. */
export const KINDS = {
  Node: define('Node', 'nodes/v1', 'cluster', node),
  Pod: define('Pod', 'pods/v1', 'namespaced', pod),
  Event: define('Event', 'events/v1', 'namespaced', event),
  Namespace: define('Namespace', 'namespaces/v1', 'cluster', namespace),
  RuntimeClass: define('RuntimeClass', 'runtimeclasses.node.k8s.io/v1', 'cluster', runtimeClass),
  LimitRange: define('LimitRange', 'limitranges/v1', 'namespaced', limitRange),
  Deployment: define('Deployment', 'deployments.apps/v1', 'namespaced', workload),
  ReplicaSet: define('ReplicaSet', 'replicasets.apps/v1', 'namespaced', workload),
  StatefulSet: define('StatefulSet', 'statefulsets.apps/v1', 'namespaced', workload),
  DaemonSet: define('DaemonSet', 'daemonsets.apps/v1', 'namespaced', workload),
  ReplicationController: define('ReplicationController', 'replicationcontrollers/v1', 'namespaced', workload),
  Job: define('Job', 'jobs.batch/v1', 'namespaced', workload),
  CronJob: define('CronJob', 'cronjobs.batch/v1', 'namespaced', workload),
  PersistentVolumeClaim: define('PersistentVolumeClaim', 'persistentvolumeclaims/v1', 'namespaced', volumeClaim),
  PersistentVolume: define('PersistentVolume', 'persistentvolumes/v1', 'cluster', persistentVolume),
  StorageClass: define('StorageClass', 'storageclasses.storage.k8s.io/v1', 'cluster', storageClass),
  CSINode: define('CSINode', 'csinodes.storage.k8s.io/v1', 'cluster', csiNode),
  CSIDriver: define('CSIDriver', 'csidrivers.storage.k8s.io/v1', 'cluster', csiDriver),
  CSIStorageCapacity: define(
    'CSIStorageCapacity',
    'csistoragecapacities.storage.k8s.io/v1,v1beta1',
    'namespaced',
    storageCapacity,
  ),
  VolumeAttachment: define('VolumeAttachment', 'volumeattachments.storage.k8s.io/v1', 'cluster', volumeAttachment),
};

export type Kind = keyof typeof KINDS;
export type ObjectOf<K extends Kind> = Shaped<(typeof KINDS)[K]['shape']>;

export function groupOf(apiVersion: string): string {
  return apiVersion.includes('/') ? apiVersion.slice(0, apiVersion.indexOf('/')) : '';
}

/** The row for an object's `kind`. Several projects define a Job or a PodGroup, so the API group decides. */
export function findKind(kind: string, apiVersion?: string): Kind | undefined {
  return (Object.keys(KINDS) as Kind[]).find(
    (key) => KINDS[key].kind === kind && (apiVersion === undefined || KINDS[key].group === groupOf(apiVersion)),
  );
}

/** The name that `kubectl` and RBAC messages use, such as `deployments.apps`. */
export function resourceName(kind: Kind): string {
  const { plural, group } = KINDS[kind];
  return group ? `${plural}.${group}` : plural;
}
