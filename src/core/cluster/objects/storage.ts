import { list, number, object, or, text, type Shaped } from '../shape';
import { labelSelector, metadata, nodeSelector, quantities } from './meta';

const claimSpec = object({
  volumeName: text,
  storageClassName: text,
  volumeMode: text,
  accessModes: list(text),
  selector: labelSelector,
  resources: object({ requests: quantities }),
});

export const volumeClaim = object({}, { metadata, spec: or(claimSpec, {}), status: or(object({ phase: text }), {}) });

const volumeSpec = object({
  storageClassName: text,
  volumeMode: text,
  accessModes: list(text),
  capacity: quantities,
  claimRef: object({ namespace: text, name: text, uid: text }),
  nodeAffinity: object({ required: nodeSelector }),
  csi: object({}, { driver: text, volumeHandle: text }),
});

export const persistentVolume = object(
  {},
  { metadata, spec: or(volumeSpec, {}), status: or(object({ phase: text }), {}) },
);

export const storageClass = object(
  {
    provisioner: text,
    volumeBindingMode: text,
    allowedTopologies: list(object({ matchLabelExpressions: list(object({ values: list(text) }, { key: text })) })),
  },
  { metadata },
);

const csiNodeDriver = object({ allocatable: object({ count: number }) }, { name: text });
export const csiNode = object({}, { metadata, spec: or(object({ drivers: list(csiNodeDriver) }), {}) });

export type VolumeClaim = Shaped<typeof volumeClaim>;
export type PersistentVolume = Shaped<typeof persistentVolume>;
export type StorageClass = Shaped<typeof storageClass>;
export type CsiNode = Shaped<typeof csiNode>;
