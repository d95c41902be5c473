import { t } from '@vscode/l10n';
import type { Node } from '../../../cluster/objects/node';
import type { Step } from '../../../report/fix';
import { advice } from '../../../report/steps';
import { platformOf } from '../platform';

const TABLES = {
  'containerd-1': 'plugins."io.containerd.grpc.v1.cri".containerd',
  'containerd-2': 'plugins."io.containerd.cri.v1.runtime".containerd',
};

const defaultIn = (table: string): string => `[${table}]\n  default_runtime_name = "nvidia"`;

/** The steps that give a node's container runtime the `nvidia` handler and, if asked, make that its default. */
export function hostRuntimeSteps(node: Node, { asDefault }: { asDefault: boolean }): Step[] {
  const { name, labels = {} } = node.metadata;
  const platform = platformOf(node);
  const host = (text: string, ...lines: (string | false)[]): Step => ({
    action: 'host',
    node: name,
    text,
    script: lines.filter(Boolean).join('\n'),
  });
  const configure = (runtime: string, more = ''): string =>
    `sudo nvidia-ctk runtime configure --runtime=${runtime}${more}${asDefault ? ' --set-as-default' : ''}`;
  const withToolkit = t('The driver and the NVIDIA Container Toolkit must be installed on the node first.');
  switch (platform) {
    case 'k3s':
    case 'rke2': {
      const server = Object.keys(labels).some((key) => /^node-role\.kubernetes\.io\/(control-plane|master)$/.test(key));
      const unit = server ? { k3s: 'k3s', rke2: 'rke2-server' }[platform] : `${platform}-agent`;
      const dropIns = `/etc/rancher/${platform}/config.yaml.d`;
      return [
        host(
          t(
            "{0} writes containerd's configuration anew at each start, and adds the NVIDIA runtime if it finds the toolkit. Install the toolkit, then run:",
            platform,
          ),
          asDefault && `sudo mkdir -p ${dropIns}`,
          asDefault && `echo 'default-runtime: nvidia' | sudo tee ${dropIns}/nvidia.yaml`,
          `sudo systemctl restart ${unit}`,
          `sudo grep nvidia /var/lib/rancher/${platform}/agent/etc/containerd/config.toml`,
        ),
      ];
    }
    case 'microk8s':
      return [
        host(
          t("MicroK8s builds containerd's configuration from a template. Install the toolkit, then run:"),
          configure('containerd', ' --config=/var/snap/microk8s/current/args/containerd-template.toml'),
          'sudo snap restart microk8s',
        ),
      ];
    case 'talos': {
      const extensions = advice(
        t(
          'Talos gets the handler from the nvidia-container-toolkit system extension, whose version must match that of the driver extension.',
        ),
      );
      const old = node.status.nodeInfo?.containerRuntimeVersion?.startsWith('containerd://1.');
      const toml = defaultIn(TABLES[old ? 'containerd-1' : 'containerd-2']).replace(/^/gm, '        ');
      const patch = `machine:\n  files:\n    - path: /etc/cri/conf.d/20-customization.part\n      op: create\n      content: |\n${toml}`;
      return asDefault
        ? [extensions, advice(t('Apply this with "talosctl patch machineconfig". The node reboots.'), patch)]
        : [extensions];
    }
    case 'crio':
      return [
        host(withToolkit, configure('crio'), 'sudo systemctl restart crio', 'sudo crio status config | grep nvidia'),
      ];
    case 'docker':
      return [
        host(withToolkit, configure('docker'), 'sudo systemctl restart docker', 'sudo docker info | grep -i runtime'),
      ];
    case 'containerd-1':
    case 'containerd-2': {
      const run = host(
        withToolkit,
        configure('containerd'),
        'sudo systemctl restart containerd',
        "sudo containerd config dump | grep -E 'default_runtime_name|runtimes.nvidia'",
      );
      const imports = advice(
        t(
          'If the last command does not show nvidia, make /etc/containerd/config.toml import /etc/containerd/conf.d/*.toml.',
        ),
      );
      const table = advice(
        t('The setting works only in this table. Its name follows the "version" line of the file.'),
        defaultIn(TABLES[platform]),
      );
      return asDefault ? [run, imports, table] : [run, imports];
    }
  }
}
