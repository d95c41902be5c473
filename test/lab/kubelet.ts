import { once } from 'node:events';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from './client';

const podPath = (namespace, name) => `/api/v1/namespaces/${namespace}/pods/${name}`;

function runningStatus({ spec }) {
  const now = new Date().toISOString().replace(/\.\d+/, '');
  const running = { running: { startedAt: now } };
  const finished = { terminated: { exitCode: 0, reason: 'Completed', startedAt: now, finishedAt: now } };
  const statusOf = ({ name, image, resources }, state) => ({
    name,
    image,
    imageID: image,
    ready: true,
    started: state === running,
    restartCount: 0,
    state,
    lastState: {},
    resources,
    allocatedResources: resources?.requests,
  });
  const conditions = ['PodReadyToStartContainers', 'Initialized', 'Ready', 'ContainersReady', 'PodScheduled'];
  return {
    phase: 'Running',
    startTime: now,
    conditions: conditions.map((type) => ({ type, status: 'True', lastTransitionTime: now })),
    initContainerStatuses: spec.initContainers?.map((container) =>
      statusOf(container, container.restartPolicy === 'Always' ? running : finished),
    ),
    containerStatuses: spec.containers.map((container) => statusOf(container, running)),
  };
}

/** Why a real kubelet would give no log of this run. If there is no reason, the log is empty. */
function whyNoLog({ metadata, status }, container: string, previous: boolean) {
  const statuses = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  const { state, lastState } = statuses.find(({ name }) => name === container) ?? {};
  const which = `container "${container}" in pod "${metadata.name}"`;
  if (!state) return `${which} is not available`;
  if (lastState?.terminated) return undefined;
  if (previous) return `previous terminated ${which} not found`;
  return state.waiting && `${which} is waiting to start: ${state.waiting.reason}`;
}

/** The kubelet of the pretend nodes: it serves logs to the API server and writes pod statuses. */
export async function startKubelet(request, tls) {
  const logs = new Map<string, string>();
  const server = https.createServer(tls, async (incoming, response) => {
    const { pathname, searchParams } = new URL(incoming.url, 'https://127.0.0.1');
    const [, service, namespace, name, container] = pathname.split('/');
    if (service !== 'containerLogs') return response.writeHead(400).end('the pretend kubelet serves only logs');
    const previous = searchParams.get('previous') === 'true';
    const log = logs.get(`${pathname} ${previous}`);
    if (log === undefined) {
      const why = await request('GET', podPath(namespace, name)).then(
        (pod) => whyNoLog(pod, container, previous),
        String,
      );
      return response.writeHead(why ? 400 : 200).end(why);
    }
    const lines = log.split(/(?<=\n)/);
    const tail = lines.slice(Math.max(0, lines.length - Number(searchParams.get('tailLines') ?? Infinity)));
    return response.end(Buffer.from(tail.join('')).subarray(0, Number(searchParams.get('limitBytes') ?? Infinity)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  async function advance(pod) {
    const { namespace, name, uid, resourceVersion, deletionTimestamp } = pod.metadata;
    if (deletionTimestamp) {
      await request('DELETE', podPath(namespace, name), { gracePeriodSeconds: 0, preconditions: { uid } });
    } else if (pod.status.phase === 'Pending' && !pod.status.containerStatuses && !pod.status.initContainerStatuses) {
      const patch = { metadata: { resourceVersion }, status: runningStatus(pod) };
      await request('PATCH', `${podPath(namespace, name)}/status`, patch);
    }
  }

  const realNodes = new Set<string>();
  let automatic = false;
  let loop: Promise<void> | undefined;
  async function keepAdvancing() {
    while (automatic) {
      try {
        const { items } = await request('GET', '/api/v1/pods?fieldSelector=spec.nodeName!%3D');
        for (const pod of items) if (!realNodes.has(pod.spec.nodeName)) await advance(pod).catch(ignore(404, 409));
      } catch (error) {
        // Like a real kubelet, it outlasts a restart of the API server. A request that is wrong is a bug to show.
        if (error.status === 400 || error.status === 422) throw error;
      }
      await sleep(200);
    }
    loop = undefined;
  }

  const kubelet = {
    setLog(namespace: string, pod: string, container: string, text: string, { previous = false } = {}) {
      logs.set(`/containerLogs/${namespace}/${pod}/${container} ${previous}`, text);
    },

    /** Merges these fields into the pod's status. */
    setStatus: (namespace: string, pod: string, status) =>
      request('PATCH', `${podPath(namespace, pod)}/status`, { status }),

    /** Marks the pod Running and Ready. */
    async run(namespace: string, pod: string) {
      return kubelet.setStatus(namespace, pod, runningStatus(await request('GET', podPath(namespace, pod))));
    },

    /** Keeps `autoRun` off a node that has a kubelet of its own. */
    leave: (node: string) => realNodes.add(node),

    /** While on, runs each bound pod that has no container status yet, and finishes terminating pods. */
    async autoRun(on = true) {
      automatic = on;
      if (on) loop ??= keepAdvancing();
      else await loop;
    },
  };

  return {
    kubelet,
    /** Gives a node this kubelet's address, so that the API server asks here for logs. */
    adopt: (node) => ({
      ...node,
      status: {
        ...node.status,
        addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
        daemonEndpoints: { kubeletEndpoint: { Port: server.address().port } },
      },
    }),
    forgetLogs: () => logs.clear(),
    async stop() {
      await kubelet.autoRun(false);
      server.close();
      server.closeAllConnections();
    },
  };
}
