import { memoized } from '../../cluster/memo';
import type { Node } from '../../cluster/objects/node';

/** What decides how a node's container runtime is configured. */
export type Platform = 'k3s' | 'rke2' | 'microk8s' | 'talos' | 'crio' | 'docker' | 'containerd-1' | 'containerd-2';

export function platformOf({ metadata, status }: Node): Platform {
  const { kubeletVersion = '', osImage = '', containerRuntimeVersion: runtime = '' } = status.nodeInfo ?? {};
  if (runtime.startsWith('docker')) return 'docker';
  if (runtime.startsWith('cri-o')) return 'crio';
  if (kubeletVersion.includes('+k3s')) return 'k3s';
  if (kubeletVersion.includes('+rke2')) return 'rke2';
  if (metadata.labels?.['microk8s.io/cluster']) return 'microk8s';
  if (osImage.includes('Talos')) return 'talos';
  return runtime.startsWith('containerd://1.') ? 'containerd-1' : 'containerd-2';
}

export function hasLabelUnder({ metadata }: Node, prefix: string): boolean {
  return Object.keys(metadata.labels ?? {}).some((key) => key.startsWith(prefix));
}

export function isGke(node: Node): boolean {
  return hasLabelUnder(node, 'cloud.google.com/gke-');
}

/** Whether GKE or EKS runs it. */
export const isManagedCloudNode = memoized((node: Node) => isGke(node) || hasLabelUnder(node, 'eks.amazonaws.com/'));

/** Whether GKE, EKS or AKS runs it, and so builds its image. */
export function isCloudNode(node: Node): boolean {
  return isManagedCloudNode(node) || hasLabelUnder(node, 'kubernetes.azure.com/');
}

/** Bottlerocket, EKS Auto Mode and AKS's managed GPU pools run the device plugin as a service, with no pod. */
export function shipsPlugin({ metadata: { labels = {} }, status }: Node): boolean {
  return (
    Boolean(status.nodeInfo?.osImage?.includes('Bottlerocket')) ||
    labels['eks.amazonaws.com/compute-type'] === 'auto' ||
    labels['kubernetes.azure.com/dcgm-exporter'] === 'enabled' ||
    (status.conditions ?? []).some(({ type }) => type.includes('NvidiaDevicePlugin'))
  );
}

/** Whether the node's runtime has a handler. Older runtimes do not say. */
export function hasHandler({ status }: Node, handler: string): boolean | undefined {
  return status.runtimeHandlers?.length ? status.runtimeHandlers.some(({ name }) => name === handler) : undefined;
}

/** The handler that leads to the NVIDIA runtime. MicroK8s comes with one of its own. */
export function nvidiaHandlerOf(node: Node): string {
  const stock = 'nvidia-container-runtime';
  if (hasHandler(node, 'nvidia')) return 'nvidia';
  return (hasHandler(node, stock) ?? platformOf(node) === 'microk8s') ? stock : 'nvidia';
}
