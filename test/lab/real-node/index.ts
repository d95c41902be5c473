import fs from 'node:fs';
import path from 'node:path';
import { findNodeProgram, howToInstall, missingNodePrograms, NODE_PROGRAMS } from '../../../scripts/lib/tools.mjs';
import { UUIDS, XID_LINES } from '../../support/gpu-output';
import { labClient } from '../client';
import { freePorts, outputOf, removeFolder, startServer, tempFolder } from '../processes';
import { startDevicePlugin } from './device-plugin';
import { BROKEN_GPU, DRIVER, NVIDIA_RUNTIME } from './driver';
import { HOME, NODE_ID, writeFiles, writeRoot } from './files';
import { writeImages } from './images';
import { containerdSettings, kubeletSettings, NETWORK } from './settings';

const KERNEL_LOG = '/var/log/kern.log';
const [BOOT_LINE] = XID_LINES.split(/(?<=\n)/);

/** Copies of all that the node runs, since it may not be able to read this checkout. */
function programs() {
  const files = NODE_PROGRAMS.map((name) => [`bin/${name}`, findNodeProgram(name)]);
  // The conda package of runc looks for this library beside its own folder.
  const library = path.join(findNodeProgram('runc'), '../../lib/libseccomp.so.2');
  if (fs.existsSync(library)) files.push(['lib/libseccomp.so.2', library]);
  return Object.fromEntries(files.map(([name, file]) => [name, fs.readFileSync(file)]));
}

/**
 * Joins a real kubelet, containerd and runc to the lab that wrote this kubeconfig. The node has two stand-in GPUs,
 * which it offers while a pod of `pluginDaemonSet` runs on it under the `nvidia` handler.
 */
export async function startRealNode(kubeconfig: string, name: string, labels = {}) {
  const missing = missingNodePrograms();
  if (missing.length) throw new Error(howToInstall(missing));
  const { create, request, waitFor } = labClient(kubeconfig);

  // TMPDIR may be closed to the node's user, or too long for the path of a socket.
  const dir = tempFolder('node', '/tmp');
  const home = path.join(dir, HOME);
  const [port, closedPort] = await freePorts(2);
  fs.chownSync(dir, NODE_ID, NODE_ID);
  writeFiles(dir, { 'boot.sh': fs.readFileSync(path.join(__dirname, 'boot.sh')) });
  writeFiles(home, {
    ...programs(),
    ...NETWORK,
    'bin/nvidia-container-runtime': NVIDIA_RUNTIME,
    'containerd.toml': containerdSettings({ handler: true }),
    'kubelet.json': kubeletSettings(port),
    kubeconfig: fs.readFileSync(kubeconfig),
  });
  await Promise.all([writeRoot(path.join(home, 'driver'), DRIVER), writeImages(home)]);
  await create({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: {
      name,
      labels: { 'nvidia.com/gpu.present': 'true', 'nvidia.com/gpu.count': `${UUIDS.length}`, ...labels },
    },
    status: { addresses: [{ type: 'InternalIP', address: '127.0.0.1' }] },
  });

  // The pull of an image that the node lacks fails at this proxy, and asks no registry.
  const proxy = `http://127.0.0.1:${closedPort}`;
  const env = { PATH: `${HOME}/bin:/usr/sbin:/usr/bin:/sbin:/bin`, HTTPS_PROXY: proxy, HTTP_PROXY: proxy };
  const status = async () => (await request('GET', `/api/v1/nodes/${name}`)).status;
  let machine, plugin;

  async function powerOn() {
    writeFiles(dir, { [KERNEL_LOG]: BOOT_LINE });
    const command = ['sh', path.join(__dirname, 'isolate.sh'), path.join(dir, 'boot.sh'), dir, name];
    const { bootID: lastBoot } = (await status()).nodeInfo;
    machine = startServer(command, path.join(dir, 'console.log'), env);
    plugin = startDevicePlugin(dir);
    await waitFor(`node ${name} to be ready`, async () => {
      machine.assertRunning();
      const { nodeInfo, conditions } = await status();
      return nodeInfo.bootID !== lastBoot && conditions.some((it) => it.type === 'Ready' && it.status === 'True');
    });
  }

  async function powerOff() {
    await machine?.stop();
    await plugin?.stop();
  }

  async function stop() {
    await powerOff();
    await removeFolder(dir);
  }

  /** Runs a line as the node's root, and resolves to its stdout. */
  function sh(line: string) {
    const namespaces = ['--user', '--mount', `--pid=/proc/${machine.pid}/ns/pid_for_children`];
    return outputOf('nsenter', [`--target=${machine.pid}`, ...namespaces, 'sh', '-c', line], { env });
  }

  await powerOn().catch(async (error) => {
    await stop();
    throw error;
  });

  return {
    name,
    /** Its files. The kubelet's log is `console.log`, and containerd's is `var/log/containerd.log`. */
    dir,
    status,
    sh,
    stop,

    /** Cuts the power and starts again with the same disk. */
    async reboot() {
      await powerOff();
      await powerOn();
    },

    /** Adds or removes the `nvidia` handler, and restarts containerd. Running containers stay. */
    async setHandler(handler: boolean) {
      writeFiles(home, { 'containerd.toml': containerdSettings({ handler }) });
      await sh('old=$(cat /run/containerd.pid); kill $old; while [ -e /proc/$old ]; do sleep 0.1; done');
      await waitFor('containerd', () => sh('ctr version').catch(() => false));
    },

    /** Until the next reboot, the kernel's log has an Xid 79 for the second GPU, and the plugin calls it unhealthy. */
    dropGpu() {
      writeFiles(dir, { [KERNEL_LOG]: XID_LINES });
      plugin.markUnhealthy(UUIDS[1], 79);
    },

    /** Makes this GPU, or none, fail the burn test while it looks healthy. */
    failUnderLoad: (uuid = '') => writeFiles(path.join(home, 'driver'), { [BROKEN_GPU]: uuid }),
  };
}
