import { setTimeout } from 'node:timers/promises';
import * as tsx from 'tsx/cjs/api';
import { node, PODS_PER_NODE, resident } from './objects.mjs';

const { writeToEtcd } = tsx.require('../../test/lab/etcd.ts', import.meta.url);

const PODS_PER_SECOND = 200;
/** A kubelet with nothing to report writes its node every five minutes. */
const HEARTBEAT_SECONDS = 300;

function restarted(n, nodes) {
  const pod = resident((n * 7919) % nodes, n % PODS_PER_NODE);
  const [container] = pod.status.containerStatuses;
  container.state.running.startedAt = new Date().toISOString();
  return pod;
}

function heartbeat(n, nodes) {
  const made = node(n % nodes);
  for (const condition of made.status.conditions) condition.lastHeartbeatTime = new Date().toISOString();
  return made;
}

/** Changes pods and nodes in etcd, from where the API server's watches carry them, until the signal aborts. */
export async function churn(etcd, nodes, signal) {
  const start = performance.now();
  let [pods, beats] = [0, 0];
  while (!signal.aborted) {
    const seconds = (performance.now() - start) / 1000;
    const changed = [];
    while (pods < seconds * PODS_PER_SECOND) changed.push(restarted(pods++, nodes));
    while (beats < (seconds * nodes) / HEARTBEAT_SECONDS) changed.push(heartbeat(beats++, nodes));
    await writeToEtcd(etcd, changed);
    await setTimeout(50);
  }
}
