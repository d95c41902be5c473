import { HOME, script } from './files';
import { PAUSE_IMAGE } from './images';

export function containerdSettings({ handler }: { handler: boolean }) {
  const runtime = (name, program) => `
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.${name}]
runtime_type = "io.containerd.runc.v2"
options = { BinaryName = "${HOME}/bin/${program}" }
`;
  return `version = 2

[plugins."io.containerd.internal.v1.opt"]
path = "${HOME}/opt"

[plugins."io.containerd.grpc.v1.cri"]
disable_cgroup = true
disable_apparmor = true
disable_hugetlb_controller = true
restrict_oom_score_adj = true
stream_server_address = "127.0.0.1"
sandbox_image = "${PAUSE_IMAGE}"
cni = { bin_dir = "${HOME}/cni/bin", conf_dir = "${HOME}/cni/conf" }

[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "native"
${runtime('runc', 'runc')}${handler ? runtime('nvidia', 'nvidia-container-runtime') : ''}`;
}

export const kubeletSettings = (port: number) =>
  JSON.stringify({
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    address: '127.0.0.1',
    port,
    healthzPort: 0,
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
    featureGates: { KubeletInUserNamespace: true },
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    failSwapOn: false,
    failCgroupV1: false,
    localStorageCapacityIsolation: false,
    makeIPTablesUtilChains: false,
    evictionHard: { 'memory.available': '1Mi' },
    imageGCHighThresholdPercent: 100,
    resolvConf: '',
    // Without one, every pod gets a warning.
    clusterDNS: ['127.0.0.1'],
    volumePluginDir: `${HOME}/volume-plugins`,
    nodeStatusUpdateFrequency: '1s',
  });

const cniPlugin = (onAdd: string, device: string, address: string) =>
  script(`cat >/dev/null
[ "$CNI_COMMAND" = ADD ] || exit 0
${onAdd}
echo '{"cniVersion": "0.3.1", "interfaces": [{"name": "${device}", "sandbox": "'"$CNI_NETNS"'"}],
  "ips": [{"version": "4", "interface": 0, "address": "${address}/8"}]}'`);

/** A pod gets an address and its own loopback device, and no network. */
export const NETWORK = {
  'cni/conf/lab.conf': JSON.stringify({ cniVersion: '0.3.1', name: 'lab', type: 'no-network' }),
  'cni/bin/loopback': cniPlugin('nsenter --net="$CNI_NETNS" busybox ip link set lo up', 'lo', '127.0.0.1'),
  'cni/bin/no-network': cniPlugin('', 'eth0', '127.0.0.2'),
};
