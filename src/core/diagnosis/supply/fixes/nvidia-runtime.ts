import { t } from '@vscode/l10n';
import { isRecord } from '../../../cluster/shape';
import type { Fix, Step } from '../../../report/fix';
import { advice, harmless } from '../../../report/steps';
import type { Site } from '../fault';
import type { Observation } from '../observe';
import { platformOf, type Platform } from '../platform';
import { hostRuntimeSteps } from './host-runtime';
import { patchPolicy, policyRef, policyRisk } from './operator';
import { pluginClassFix } from './plugin-class';
import { readLogFix, restartFix } from './pods';

function defaultRuntimeFix({ node, name }: Site, witness: Observation): Fix {
  const restart = t('Then delete the pod {0}, so that it starts again under that runtime.', witness.pod.metadata.name);
  return {
    title: t('Make nvidia the default runtime on {0}', name),
    steps: [...hostRuntimeSteps(node, { asDefault: true }), advice(restart)],
    risk: {
      level: 'medium',
      text: t(
        'No pod needs a class then, but every container on the node goes through the NVIDIA runtime: a fault in it stops them all, and a CUDA image sees every GPU without asking for one. Repeat it on each GPU node.',
      ),
    },
  };
}

/** For a plugin that cannot load NVML. */
export async function nvmlFixes(site: Site, witness: Observation): Promise<Fix[]> {
  const { inquiry, node, name } = site;
  const named = witness.pod.spec.runtimeClassName;
  const classes = await inquiry.once('supply classes', () => inquiry.source.list('RuntimeClass'));
  const handler = classes.items.find(({ metadata }) => metadata.name === named)?.handler ?? named;
  if (!handler?.includes('nvidia')) {
    // The Operator decides by itself whether its pods name a class.
    const first = witness.operand
      ? site.stack.filter(({ part }) => part === 'toolkit').map(readLogFix)
      : [await pluginClassFix(site, node, witness)];
    return [...first, defaultRuntimeFix(site, witness)];
  }
  const check = harmless(
    t('Check what the handler {0} runs on {1}', handler, name),
    {
      action: 'host',
      node: name,
      text: t(
        'The plugin already names the class {0}, and its container started, so the handler exists but mounted no driver. Its BinaryName must be nvidia-container-runtime, and the toolkit must find the library.',
        named ?? handler,
      ),
      script: 'nvidia-smi\nsudo nvidia-container-cli list | grep libnvidia-ml\nsudo crictl info | grep -i -A8 nvidia',
    },
    advice(
      t(
        "NVIDIA_VISIBLE_DEVICES must be all in the plugin's container. If the toolkit accepts that variable only from privileged containers, the plugin must be one.",
      ),
    ),
  );
  const redo: Fix = {
    title: t('Set up the NVIDIA runtime on {0} again', name),
    steps: hostRuntimeSteps(node, { asDefault: false }),
    risk: { level: 'medium', text: t('The container runtime restarts.') },
  };
  return [check, redo, restartFix(witness)];
}

const K3S_SOCKET = { CONTAINERD_SOCKET: '/run/k3s/containerd/containerd.sock' };

/** Where a distribution keeps the containerd that the Operator's toolkit must configure. */
const TOOLKIT_VARIABLES: Partial<Record<Platform, Record<string, string>>> = {
  k3s: K3S_SOCKET,
  rke2: K3S_SOCKET,
  microk8s: {
    CONTAINERD_CONFIG: '/var/snap/microk8s/current/args/containerd-template.toml',
    CONTAINERD_SOCKET: '/var/snap/microk8s/common/run/containerd.sock',
  },
};

async function toolkitFix(site: Site, variables: Record<string, string>): Promise<Fix> {
  const { inquiry } = site;
  const policy = await inquiry.once('supply policy', () => inquiry.source.get(policyRef(site)));
  const spec = policy.state === 'found' ? policy.value.spec : undefined;
  const present: unknown = isRecord(spec) && isRecord(spec.toolkit) ? spec.toolkit.env : undefined;
  const added = Object.entries(variables).map(([name, value]) => ({ name, value }));
  // Appending keeps the present values, which may be private, out of the report. Of two with one name the last counts.
  const step: Step = Array.isArray(present)
    ? {
        action: 'patch',
        target: policyRef(site),
        patch: { type: 'json', body: added.map((value) => ({ op: 'add', path: '/spec/toolkit/env/-', value })) },
      }
    : patchPolicy(site, { toolkit: { env: added } });
  const replaces = spec
    ? []
    : [t('This replaces toolkit.env, which could not be read: add any variables that you have set there.')];
  return {
    title: t("Point the Operator's toolkit at the containerd of {0}", platformOf(site.node)),
    steps: [step],
    risk: { level: 'medium', text: [policyRisk(), ...replaces].join(' ') },
  };
}

/** For a node whose runtime has no `nvidia` handler. */
export async function handlerFixes(site: Site): Promise<Fix[]> {
  const { node, name, stack } = site;
  const toolkit = stack.find(({ part }) => part === 'toolkit');
  const variables = TOOLKIT_VARIABLES[platformOf(node)];
  const onHost: Fix = {
    title: t('Add the NVIDIA runtime to the container runtime on {0}', name),
    steps: hostRuntimeSteps(node, { asDefault: false }),
    risk: { level: 'medium', text: t('The container runtime restarts.') },
  };
  if (!toolkit) return [onHost];
  return [variables ? await toolkitFix(site, variables) : restartFix(toolkit), onHost];
}
