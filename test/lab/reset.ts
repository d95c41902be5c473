import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from './client';

/** Folders of etcd's `/registry`. Namespaces, roles and custom resources are not among them. */
const OWNERS = 'cronjobs deployments replicasets statefulsets daemonsets controllers jobs'.split(' ');
const OTHERS = (
  'pods minions events controllerrevisions poddisruptionbudgets resourcequotas limitranges runtimeclasses ' +
  'persistentvolumeclaims persistentvolumes storageclasses csinodes csidrivers csistoragecapacities ' +
  'volumeattachments resourceclaims resourceclaimtemplates resourceslices deviceclasses'
).split(' ');

/** Deletes the folders in one transaction, and resolves to whether they held anything. */
async function deleteFolders(etcd: string, folders: string[]): Promise<boolean> {
  // "0" follows "/", so the range is the whole folder.
  const success = folders.map((folder) => ({
    requestDeleteRange: { key: btoa(`/registry/${folder}/`), rangeEnd: btoa(`/registry/${folder}0`) },
  }));
  const response = await fetch(`${etcd}/v3/kv/txn`, { method: 'POST', body: JSON.stringify({ success }) });
  if (!response.ok) throw new Error(`etcd refused to delete: ${await response.text()}`);
  return (await response.json()).responses.some((answer) => Number(answer.response_delete_range.deleted) > 0);
}

/** Empties the cluster straight in etcd, where no finalizer or grace period applies. Watches see each deletion. */
export async function emptyCluster(etcd: string, request) {
  // A controller that has not yet seen its workload go may replace a pod, so repeat until nothing comes back.
  if (await deleteFolders(etcd, OWNERS)) await sleep(200);
  await waitFor('an empty cluster', async () => !(await deleteFolders(etcd, [...OWNERS, ...OTHERS])));
  const classes = '/apis/scheduling.k8s.io/v1/priorityclasses';
  for (const { metadata } of (await request('GET', classes)).items) {
    if (!metadata.name.startsWith('system-')) await request('DELETE', `${classes}/${metadata.name}`);
  }
}
