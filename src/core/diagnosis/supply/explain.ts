import { t } from '@vscode/l10n';
import { gpuSign, listedGpuResources } from '../../cluster/gpu';
import type { Node } from '../../cluster/objects/node';
import { nodeRef } from '../../cluster/ref';
import { allocatableOf, capacityOf } from '../../cluster/requests';
import type { Fix } from '../../report/fix';
import type { Evidence, Finding } from '../../report/report';
import { advice, harmless, inspect } from '../../report/steps';
import { fieldEvidence } from '../evidence';
import type { Probe } from '../inquiry';

function stockEvidence(node: Node, resource: string): Evidence[] {
  const sign = gpuSign(node);
  const counts = listedGpuResources(node).includes(resource)
    ? `capacity ${resource}: ${capacityOf(node, resource)}, allocatable ${resource}: ${allocatableOf(node, resource)}`
    : t('There is no {0} in capacity or allocatable.', resource);
  return [
    fieldEvidence(nodeRef(node), 'status', counts),
    ...(sign ? [fieldEvidence(nodeRef(node), 'metadata.labels', `${sign.key}=${sign.value}`)] : []),
  ];
}

function checkPlugin(node: string): Fix {
  return harmless(
    t('Check the device plugin on {0}', node),
    advice(t("A node offers GPUs only while a device plugin runs on it and finds them. Read that pod's log.")),
    inspect(undefined, 'get', 'pods', '-A', '-o', 'wide', `--field-selector=spec.nodeName=${node}`),
  );
}

/** Why a node offers fewer devices of a GPU resource than it has. */
export function explainSupply(_: Probe, node: Node, resource: string): Promise<Finding> {
  const { name } = node.metadata;
  const capacity = capacityOf(node, resource);
  const lost = capacity - allocatableOf(node, resource);
  return Promise.resolve({
    code: lost > 0 ? 'gpu/unhealthy-devices' : 'gpu/not-advertised',
    severity: 'error',
    confidence: 'likely',
    title:
      lost > 0
        ? t('Node {0} has withdrawn {1} of its {2} GPUs as unhealthy.', name, lost, capacity)
        : t('Node {0} should have a GPU, but does not offer {1}.', name, resource),
    evidence: stockEvidence(node, resource),
    fixes: [checkPlugin(name)],
  });
}

/** Why no node offers a resource, where nothing marks any node as having a GPU. */
export function explainNoGpuNode({ inquiry }: Probe, resource: string): Promise<Finding> {
  const columns = `custom-columns=NODE:.metadata.name,GPUS:.status.allocatable.${resource.replaceAll('.', '\\.')}`;
  const nodes = inquiry.source.cluster.nodes().length;
  return Promise.resolve({
    code: 'gpu/not-advertised',
    severity: 'error',
    confidence: 'certain',
    title: t('No node offers {0}, and no node is labelled as having a GPU.', resource),
    evidence: [{ source: t('Nodes, status.allocatable'), text: t('Nodes that list {0}: 0 of {1}.', resource, nodes) }],
    fixes: [
      harmless(
        t('Add a GPU node, or install the device plugin on the one that you have'),
        advice(t('A node offers GPUs once it has a driver, a container toolkit and a device plugin.')),
        inspect(undefined, 'get', 'nodes', '-o', columns),
      ),
    ],
  });
}
