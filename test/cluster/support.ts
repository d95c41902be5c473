import assert from 'node:assert/strict';
import path from 'node:path';

const CLI = path.resolve('dist/cli.js');

/** The reports that the built command line prints for the lab. */
export async function reportsOf(lab, ...args) {
  const { stdout, stderr, status } = await lab.run(process.execPath, [CLI, ...args, '-o', 'json']);
  assert.notEqual(status, 2, stderr);
  return JSON.parse(stdout).reports;
}

export async function livePods(lab, app) {
  const { items } = await lab.request('GET', `/api/v1/pods?labelSelector=app=${app}`);
  return items.filter(({ metadata }) => !metadata.deletionTimestamp);
}

/** Waits until the real scheduler has turned down a pod with this `app` label. */
export function refusedPod(lab, app) {
  return lab.waitFor(`a pod of ${app} to be refused`, async () =>
    (await livePods(lab, app)).find(({ status }) =>
      status.conditions?.some(({ reason }) => reason === 'Unschedulable'),
    ),
  );
}

/** Waits until every pod with this `app` label, and at least one, is bound. */
export function boundPods(lab, app) {
  return lab.waitFor(`the pods of ${app} to be bound`, async () => {
    const pods = await livePods(lab, app);
    return pods.length > 0 && pods.every(({ spec }) => spec.nodeName) && pods;
  });
}
