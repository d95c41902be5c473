// The stand-in for NVIDIA's device plugin has two halves. Its pod is real, and fails without the driver. Its gRPC
// server runs in this process, and only while that pod's container holds a named pipe open, which is also its log.
import * as grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { UUIDS } from '../../support/gpu-output';
import { workload } from '../../support/objects';
import { PLUGIN } from '../../support/stack';
import { NVML } from './driver';
import { NODE_ID } from './files';

const SOCKETS = '/var/lib/kubelet/device-plugins';
const SOCKET = 'nvidia-gpu.sock';
const PIPE = `${SOCKETS}/nvidia-gpu.log`;
const RESOURCE = 'nvidia.com/gpu';

export const PLUGIN_IMAGE = 'nvcr.io/nvidia/k8s-device-plugin:v0.20.0';

/** The lines are those of that version. */
export const PLUGIN_PROGRAM = `say() { echo "$1$(date '+%m%d %T').000000       1 $2" >&2; }
say I 'main.go:294] Starting Plugins.'
if [ ! -e ${NVML} ]; then
  say E 'factory.go:99] Failed to initialize NVML: ERROR_LIBRARY_NOT_FOUND.'
  say E 'main.go:198] error starting plugins: error getting plugins: unable to create plugins: failed to construct resource managers: nvml init failed: ERROR_LIBRARY_NOT_FOUND'
  exit 1
fi
trap 'exit 0' TERM
[ -p ${PIPE} ] || mkfifo ${PIPE}
while read -r line; do say I "$line"; done <>${PIPE} &
wait`;

/** The plugin's DaemonSet. Options go into its pod spec. */
export function pluginDaemonSet(options = {}) {
  return workload('DaemonSet', 'nvidia-device-plugin', {
    namespace: 'kube-system',
    priorityClassName: 'system-node-critical',
    containers: [{ name: PLUGIN, image: PLUGIN_IMAGE, volumeMounts: [{ name: 'sockets', mountPath: SOCKETS }] }],
    volumes: [{ name: 'sockets', hostPath: { path: SOCKETS } }],
    ...options,
  });
}

/** Serves the kubelet of the node whose files are in `root`. */
export function startDevicePlugin(root: string) {
  const { v1beta1 } = grpc.loadPackageDefinition(loadSync(path.join(__dirname, 'device-plugin.proto')));
  const socket = path.join(root, SOCKETS, SOCKET);
  const unhealthy = new Set<string>();
  let server, watcher;

  /** Adds the text to the container's log, and returns whether the container runs. */
  function log(text: string) {
    try {
      fs.writeFileSync(path.join(root, PIPE), text, { flag: fs.constants.O_WRONLY | fs.constants.O_NONBLOCK });
      return true;
    } catch (error) {
      if (['ENOENT', 'ENXIO', 'EPIPE'].includes(error.code)) return false;
      throw error;
    }
  }

  const advertise = () =>
    watcher?.write({ devices: UUIDS.map((id) => ({ id, health: unhealthy.has(id) ? 'Unhealthy' : 'Healthy' })) });

  async function serve() {
    server = new grpc.Server();
    server.addService(v1beta1.DevicePlugin.service, {
      GetDevicePluginOptions: (_, answer) => answer(null, {}),
      ListAndWatch(call) {
        watcher = call;
        advertise();
      },
      Allocate: ({ request }, answer) =>
        answer(null, {
          containers: request.containers.map(({ ids }) => ({ env: { NVIDIA_VISIBLE_DEVICES: ids.join() } })),
        }),
    });
    fs.rmSync(socket, { force: true });
    await promisify(server.bindAsync).call(server, `unix:${socket}`, grpc.ServerCredentials.createInsecure());
    fs.chownSync(socket, NODE_ID, NODE_ID);
    const kubelet = new v1beta1.Registration(
      `unix:${path.join(root, SOCKETS, 'kubelet.sock')}`,
      grpc.credentials.createInsecure(),
    );
    await promisify(kubelet.Register)
      .call(kubelet, { version: 'v1beta1', socket: SOCKET, resource: RESOURCE })
      .finally(() => kubelet.close());
    log(`server.go:149] Registered device plugin for '${RESOURCE}' with Kubelet\n`);
  }

  function withdraw() {
    server?.forceShutdown();
    server = watcher = undefined;
    // The real one also forgets when it restarts.
    unhealthy.clear();
  }

  let on = true;
  const following = (async () => {
    for (; on; await sleep(100)) {
      if (!log('')) withdraw();
      // The kubelet refuses until it has noticed that the last connection is gone, so the next round tries again.
      else if (!server) await serve().catch(withdraw);
    }
    withdraw();
  })();

  return {
    markUnhealthy(id: string, xid: number) {
      log(`health.go:169] XidCriticalError: Xid=${xid} on Device=${id}; marking device as unhealthy.\n`);
      log(`server.go:279] '${RESOURCE}' device marked unhealthy: ${id}\n`);
      unhealthy.add(id);
      advertise();
    },
    async stop() {
      on = false;
      await following;
    },
  };
}
