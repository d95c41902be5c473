import { livePods, reportsOf } from '../cluster/support';
import { sharedLab } from '../lab';
import { startRealNode } from '../lab/real-node';
import { pluginDaemonSet } from '../lab/real-node/device-plugin';
import { shared } from '../lab/shared';
import { workload } from '../support/objects';
import { runtimeClass } from '../support/stack';
import { sharedWorkbench } from '../workbench';

export const NODE = 'gpu-a';

/** One real node in the shared lab. `lab.reset` would delete its Node, so tests use `emptyNode` or `healthyNode`. */
const sharedNode = shared(async () => startRealNode((await sharedLab()).kubeconfig, NODE));

/** A Deployment that runs well on a healthy node. Options go into its pod spec. */
export const deployment = (name, options = {}) =>
  workload('Deployment', name, { gpus: 1, runtimeClassName: 'nvidia', terminationGracePeriodSeconds: 1, ...options });

/** The node, with no pod in these namespaces. */
export async function emptyNode(namespaces = ['default', 'kube-system']) {
  const [lab, node] = [await sharedLab(), await sharedNode()];
  for (const namespace of namespaces) {
    await lab.kubectl(['-n', namespace, 'delete', 'deployments,daemonsets,jobs,pods', '--all', '--wait=false']);
  }
  await lab.waitFor('the pods to go', async () => {
    const { items } = await lab.request('GET', '/api/v1/pods');
    return !items.some(({ metadata }) => namespaces.includes(metadata.namespace));
  });

  const untilOffered = (count) =>
    lab.waitFor(
      `${count} GPUs`,
      async () => ((await node.status()).allocatable['nvidia.com/gpu'] ?? '0') === `${count}`,
    );
  /** Waits for a pod with this `app` label that passes the test. */
  const podOf = (app, test) =>
    lab.waitFor(`a pod of ${app} with ${test}`, async () => (await livePods(lab, app)).find(test));
  return {
    lab,
    node,
    untilOffered,
    podOf,
    readyPod: (app, test = () => true) =>
      podOf(app, (pod) => pod.status.containerStatuses?.every(({ ready }) => ready) && test(pod)),
    untilEvent: (app, reason) =>
      lab.waitFor(`the event ${reason} of ${app}`, async () => {
        const { items } = await lab.request('GET', `/api/v1/events?fieldSelector=reason=${reason}`);
        return items.find(({ involvedObject }) => involvedObject.name.startsWith(`${app}-`));
      }),
    diagnose: async (subject) => (await reportsOf(lab, 'diagnose', subject))[0],
    survey: () => reportsOf(lab, 'diagnose', '-A'),
  };
}

/** The node, with a working plugin, both GPUs offered, and no other pod. */
export async function healthyNode() {
  const stage = await emptyNode(['default']);
  const objects = [runtimeClass(), pluginDaemonSet({ runtimeClassName: 'nvidia' })];
  await stage.lab.kubectl(['apply', '-f', '-'], objects.map((object) => JSON.stringify(object)).join('\n'));
  await stage.untilOffered(2);
  return stage;
}

/** The workbench, showing the node. `confirm` presses a button of the open dialog. */
export async function connectedWorkbench() {
  const bench = await sharedWorkbench();
  await bench.openSidebar();
  await bench.runCommand('Connect to Cluster');
  await bench.treeItem(new RegExp(`^${NODE},`)).waitFor();
  return {
    ...bench,
    confirm: (name) => bench.page.locator('.monaco-dialog-box').getByRole('button', { name }).click(),
  };
}
