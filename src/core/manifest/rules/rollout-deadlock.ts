import { t } from '@vscode/l10n';
import type { Cluster } from '../../cluster/cluster';
import { addTo } from '../../cluster/collections';
import { gpuRequests } from '../../cluster/gpu';
import { memoizedByRevision } from '../../cluster/memo';
import { isFinished, namespaceOf, type Pod } from '../../cluster/objects/pod';
import { workload } from '../../cluster/objects/workload';
import { apparentOwner } from '../../cluster/owners';
import { podRequests } from '../../cluster/requests';
import { mayStop } from '../../diagnosis/scheduling/rollout';
import { fieldAt, isSet } from './support/raw';
import { anchorOf, hasOwnScheduler, isSettled, suggestion, type Rule } from './support/rule';
import { makesNodes, roomOn, seesAllNodes, survey } from './support/survey';

const counted = memoizedByRevision(() => new Map<string, number>());

/** How many such pods the GPUs would hold beside other workloads. Counting stops at `enough`. */
function countSlots(cluster: Cluster, pod: Pod, enough: number): number {
  const { tolerated } = survey(cluster, pod.spec);
  const requests = [...gpuRequests(pod.spec)];
  const count = (own: Map<string, Pod[]>): number => {
    let slots = 0;
    for (const node of tolerated) {
      const { name } = node.metadata;
      const fitting = requests.map(([resource, amount]) => {
        const held = (own.get(name) ?? []).reduce((sum, it) => sum + (podRequests(it).get(resource) ?? 0), 0);
        return Math.floor((roomOn(node, resource) - (cluster.usage(name).get(resource) ?? 0) + held) / amount);
      });
      slots += Math.max(0, Math.min(...fitting));
      if (slots >= enough) break;
    }
    return slots;
  };
  const own = new Map<string, Pod[]>();
  if (count(own) >= enough) return enough;
  for (const other of cluster.pods(namespaceOf(pod))) {
    const { nodeName } = other.spec;
    if (!nodeName || !other.metadata.name.startsWith(pod.metadata.name.slice(0, 40)) || isFinished(other)) continue;
    const owner = apparentOwner(other);
    if (owner?.kind === 'Deployment' && owner.name === pod.metadata.name) addTo(own, nodeName, other);
  }
  return count(own);
}

function slotsFor(cluster: Cluster, pod: Pod, enough: number): number {
  const known = counted(cluster);
  const key = JSON.stringify([pod.metadata, enough, [...gpuRequests(pod.spec)], survey(cluster, pod.spec).key]);
  const slots = known.get(key) ?? countSlots(cluster, pod, enough);
  known.set(key, slots);
  return slots;
}

export const rolloutDeadlock: Rule = (subject) => {
  const { site, facts, pod } = subject;
  const { document, objectPath, replicas } = site;
  if (!facts || site.ref.kind !== 'Deployment' || !replicas || gpuRequests(pod.spec).size === 0) return [];
  const { cluster } = facts;
  if (!seesAllNodes(cluster) || hasOwnScheduler(subject)) return [];
  const strategy = fieldAt(document, [...objectPath, 'spec', 'strategy']);
  if (!isSettled(subject, 'resources', 'tolerations', 'nodeSelector', 'affinity') || document.hasUnknown(strategy.path))
    return [];
  const deployment = workload({ metadata: pod.metadata, spec: { replicas, strategy: strategy.value } });
  if (!deployment || deployment.spec.strategy?.type === 'Recreate' || mayStop(deployment) > 0) return [];
  const slots = slotsFor(cluster, pod, replicas + 1);
  if (slots === 0 || slots > replicas) return [];
  const mayGrow = makesNodes(cluster);
  const rolling = [...strategy.path, 'rollingUpdate'];
  return [
    {
      code: 'manifest/rollout-deadlock',
      severity: mayGrow ? 'info' : 'warning',
      confidence: 'likely',
      title: t(
        'A rolling update starts a new pod before it stops an old one, and the cluster has no GPU to spare for it.',
      ),
      explanation: mayGrow
        ? t('Each update waits for the autoscaler to add a GPU node, and never ends if it cannot add one.')
        : t('The new pod waits for a GPU that is freed only once it is ready, so the update never ends.'),
      path: isSet(strategy) ? strategy.path : anchorOf(site),
      evidence: [
        {
          source: t('Nodes and their pods'),
          text: t('Pods that the GPUs can hold: {0}. Pods during an update: {1}.', slots, replicas + 1),
        },
      ],
      quickFixes: [
        suggestion(
          t('Let the rollout stop an old pod before it starts a new one'),
          { op: 'set', path: [...rolling, 'maxSurge'], value: 0 },
          { op: 'set', path: [...rolling, 'maxUnavailable'], value: 1 },
        ),
        suggestion(t('Let the rollout stop all old pods first'), {
          op: 'set',
          path: strategy.path,
          value: { type: 'Recreate' },
        }),
      ],
    },
  ];
};
