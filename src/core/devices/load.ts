import type { Source } from '../cluster/source';
import { noteInventory } from './gpus';
import { unseenInventory, type Inventory } from './inventory';

/**
 * Reads the DRA objects, after which the cluster's nodes and pods count GPUs by claim too. `namespace` is that of a pod
 * with claims; without one, a cluster that publishes no device is asked for nothing more.
 */
export async function loadDevices(source: Source, namespace?: string): Promise<Inventory> {
  const inventory = { ...unseenInventory(source.cluster), slices: await source.list('ResourceSlice') };
  if (namespace !== undefined || inventory.slices.items.length > 0) {
    const own = namespace ?? source.defaultNamespace;
    const [classes, claims, templates] = await Promise.all([
      source.list('DeviceClass'),
      source.list('ResourceClaim'),
      source.list('ResourceClaimTemplate'),
    ]);
    inventory.classes = classes;
    inventory.claims = claims;
    inventory.ownClaims = claims.seen === 'all' ? claims : await source.list('ResourceClaim', own);
    inventory.ownTemplates = templates.seen === 'all' ? templates : await source.list('ResourceClaimTemplate', own);
  }
  noteInventory(inventory);
  return inventory;
}
