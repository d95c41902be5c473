import type { Node } from '../../core/cluster/objects/node';
import { nodeRef } from '../../core/cluster/ref';
import { own } from '../../core/cluster/shape';
import type { Origin } from '../../core/cluster/source';
import { commandFor } from '../../core/report/command';
import type { Step } from '../../core/report/fix';
import type { Write } from '../../sources/live/writer';

export const GPU_LABEL = 'nvidia.com/gpu.present';

/** The uid keeps the patch from a new machine that has taken the name. */
function patchNode(node: Node, origin: Origin, step: Step, patch: { labels?: object; spec?: object }): Write {
  return {
    verb: 'patch',
    target: nodeRef(node),
    patchType: 'merge',
    body: { metadata: { uid: node.metadata.uid, labels: patch.labels }, spec: patch.spec },
    command: commandFor([step], origin) ?? '',
  };
}

export function cordonWrite(node: Node, origin: Origin, cordoned: boolean): Write {
  const step: Step = { action: cordoned ? 'cordon' : 'uncordon', node: node.metadata.name };
  return patchNode(node, origin, step, { spec: { unschedulable: cordoned || null } });
}

/** `null` where the node has no such label. */
export function gpuLabelOf(node: Node): string | null {
  return own(node.metadata.labels, GPU_LABEL) ?? null;
}

/** `null` takes the label off. */
export function gpuLabelWrite(node: Node, origin: Origin, value: string | null): Write {
  const labels = { [GPU_LABEL]: value };
  return patchNode(node, origin, { action: 'label', node: node.metadata.name, labels }, { labels });
}
