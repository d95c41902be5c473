import type { Node } from '../../cluster/objects/node';
import { isFinished, isTerminating, namespaceOf, type Pod, type SpreadConstraint } from '../../cluster/objects/pod';
import { isEmptySelector, matchesLabelSelector } from '../../cluster/selectors';
import { own } from '../../cluster/shape';
import { untoleratedTaints } from '../../cluster/tolerations';
import { effectiveSelector } from '../pod-terms';
import { unseenNodesDoubt, unseenPodsDoubt, type Filter, type FilterContext, type NodeCheck } from './filter';
import { affinityBlockers } from './node-affinity';

const filter = 'PodTopologySpread';

function takesPart({ nodeAffinityPolicy, nodeTaintsPolicy }: SpreadConstraint, { spec }: Pod, node: Node): boolean {
  if (nodeAffinityPolicy !== 'Ignore' && affinityBlockers(spec, node).length > 0) return false;
  return nodeTaintsPolicy !== 'Honor' || untoleratedTaints(spec, node).length === 0;
}

/** `labelled` are the nodes that have the keys of all the pod's hard constraints. */
function skewCheck(constraint: SpreadConstraint, pod: Pod, labelled: Node[], context: FilterContext): NodeCheck {
  const { topologyKey, maxSkew, minDomains = 1 } = constraint;
  const namespace = namespaceOf(pod);
  const selector = effectiveSelector(constraint, pod);
  const matches = (other: Pod): boolean => matchesLabelSelector(selector, other.metadata.labels);
  const domains = new Map<string, string>();
  const counts = new Map<string, number>();
  for (const node of labelled) {
    if (!takesPart(constraint, pod, node)) continue;
    const domain = own(node.metadata.labels, topologyKey) ?? '';
    domains.set(node.metadata.name, domain);
    counts.set(domain, 0);
  }
  for (const other of selector && !isEmptySelector(selector) ? context.cluster.pods(namespace) : []) {
    if (!matches(other) || isFinished(other) || isTerminating(other)) continue;
    const domain = domains.get(other.spec.nodeName ?? '');
    if (domain !== undefined) counts.set(domain, (counts.get(domain) ?? 0) + 1);
  }
  const [lowest, nextLowest] = counts.size < minDomains ? [] : [...counts].sort((a, b) => a[1] - b[1]);
  const self = matches(pod) ? 1 : 0;

  return ({ metadata: { name, labels } }, { blockers }) => {
    const domain = own(labels, topologyKey);
    if (domain === undefined) return;
    const promised = domains.has(name) ? context.nominated.get(name) : undefined;
    const coming = promised?.filter((other) => namespaceOf(other) === namespace && matches(other)).length ?? 0;
    const count = (counts.get(domain) ?? 0) + coming;
    let floor = lowest;
    if (lowest?.[0] === domain) floor = nextLowest && nextLowest[1] < count ? nextLowest : [domain, count];
    const [emptiest, least] = floor ?? [undefined, 0];
    if (count + self - least > maxSkew)
      blockers.push({ filter, rule: 'skew', constraint, domain, count, least, emptiest });
  };
}

export const podTopologySpread: Filter = (pod, context) => {
  const hard = pod.spec.topologySpreadConstraints?.filter((entry) => entry.whenUnsatisfiable === 'DoNotSchedule');
  if (!hard?.length) return undefined;
  const { cluster } = context;
  const lacks = (node: Node, { topologyKey }: SpreadConstraint): boolean =>
    own(node.metadata.labels, topologyKey) === undefined;
  // Unseen pods could raise the emptiest domain as well as this one, so the seen ones prove nothing.
  const doubt = unseenPodsDoubt(filter, cluster, namespaceOf(pod)) ?? unseenNodesDoubt(filter, cluster);
  const labelled = cluster.nodes().filter((node) => !hard.some((constraint) => lacks(node, constraint)));
  const checks = doubt ? [] : hard.map((constraint) => skewCheck(constraint, pod, labelled, context));

  return (node, found) => {
    for (const constraint of hard) {
      if (lacks(node, constraint)) found.blockers.push({ filter, rule: 'missing-label', constraint });
    }
    for (const check of checks) check(node, found);
    if (doubt) found.doubts.push(doubt);
  };
};
