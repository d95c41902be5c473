import { t } from '@vscode/l10n';
import { isGpuResource } from '../../../cluster/gpu';
import { conditionOf } from '../../../cluster/objects/meta';
import { namespaceOf } from '../../../cluster/objects/pod';
import type { ClusterQueue, KueueWorkload } from '../../../cluster/objects/queue';
import { controllerOf } from '../../../cluster/owners';
import { amountOf, formatAmount } from '../../../cluster/quantity';
import { qualifiedName } from '../../../cluster/ref';
import { own } from '../../../cluster/shape';
import type { Fix } from '../../../report/fix';
import type { Evidence, Finding } from '../../../report/report';
import { advice, describe, harmless } from '../../../report/steps';
import { someOf } from '../../../report/words';
import { findIn } from '../../../scheduling/listings';
import { conditionEvidence, fieldEvidence } from '../../evidence';
import { amountText, customRef, queued, sentences, sharedQuotaRisk } from '../finding';
import { demandOf, holds, queueOf, type Entry } from './entry';
import { lastingRefusal, refusalsIn, type Refusal } from './refusals';

interface Quota {
  flavor: string;
  resource: string;
  nominal: number;
  used?: number;
  /** The JSON pointers of the flavor and of the resource in it. */
  at: [string, string];
}

function quotasOf(queue: ClusterQueue | undefined): Quota[] {
  const usage = queue?.status.flavorsReservation ?? queue?.status.flavorsUsage;
  return (queue?.spec.resourceGroups ?? []).flatMap(({ flavors }, group) =>
    flavors.flatMap(({ name: flavor, resources }, index) =>
      resources.map(({ name: resource, nominalQuota }, row): Quota => {
        const total = usage
          ?.find(({ name }) => name === flavor)
          ?.resources.find(({ name }) => name === resource)?.total;
        const path = `/spec/resourceGroups/${group}/flavors/${index}`;
        const used = total === undefined ? undefined : amountOf(resource, total);
        return {
          flavor,
          resource,
          nominal: amountOf(resource, nominalQuota),
          used,
          at: [path, `${path}/resources/${row}`],
        };
      }),
    ),
  );
}

function quotaFor({ clusterQueue }: Entry, { flavor, resource }: Partial<Refusal>): Quota | undefined {
  return quotasOf(clusterQueue).find((it) => it.flavor === flavor && it.resource === resource);
}

function quotaEvidence(entry: Entry, { resource, flavor, nominal }: Quota): Evidence {
  const text = `${flavor}: ${resource} nominalQuota ${formatAmount(resource, nominal)}`;
  return fieldEvidence(customRef('ClusterQueue', queueOf(entry)), 'spec.resourceGroups', text);
}

function raise(entry: Entry, { resource, flavor, at: [flavorAt, resourceAt] }: Quota, to: number): Fix {
  const body = [
    { op: 'test', path: `${flavorAt}/name`, value: flavor } as const,
    { op: 'test', path: `${resourceAt}/name`, value: resource } as const,
    { op: 'replace', path: `${resourceAt}/nominalQuota`, value: formatAmount(resource, to) } as const,
  ];
  return {
    title: t('Raise the quota of {0} to {1} in the flavor {2}', queueOf(entry), amountText(resource, to), flavor),
    steps: [{ action: 'patch', target: customRef('ClusterQueue', queueOf(entry)), patch: { type: 'json', body } }],
    risk: sharedQuotaRisk(),
  };
}

/** For a Workload that Kueue has not yet looked at. Each pod set takes one flavor, so the sum is a safe bound. */
function overAllFlavors({ workload, clusterQueue }: Entry): Refusal | undefined {
  if (!workload || (clusterQueue?.spec.cohortName ?? clusterQueue?.spec.cohort)) return undefined;
  for (const [resource, wanted] of demandOf(workload)) {
    const quotas = quotasOf(clusterQueue).filter((it) => it.resource === resource);
    const most = quotas.reduce((sum, { nominal }) => sum + nominal, 0);
    if (quotas[0] && wanted > most) return { why: 'too-large', resource, flavor: quotas[0].flavor, wanted, most };
  }
  return undefined;
}

function shrink({ workload, job, namespace }: Entry, resource: string, most: number): Fix {
  const [podSet, other] = workload?.spec.podSets ?? [];
  const each = workload && podSet && !other ? (demandOf(workload).get(resource) ?? 0) / (podSet.count ?? 1) : 0;
  const parallelism = each > 0 ? Math.floor(most / each) : 0;
  if (parallelism < 1 || job.kind !== 'Job' || job.apiVersion) {
    const how = t('Lower the number of pods or the request of each, and submit it again.');
    return harmless(t('Ask for at most {0} in all', amountText(resource, most)), advice(how));
  }
  return {
    title: t('Lower the parallelism to {0}', parallelism),
    steps: [
      { action: 'patch', target: { ...job, namespace }, patch: { type: 'merge', body: { spec: { parallelism } } } },
    ],
    risk: {
      level: 'medium',
      text: t('Fewer pods run at once. Training that needs all its ranks together would hang.'),
    },
  };
}

async function mismatch(entry: Entry, flavor: string): Promise<Finding> {
  const flavors = await entry.inquiry.source.list('ResourceFlavor');
  entry.unseen.push(flavors.unseen);
  const ref = customRef('ResourceFlavor', flavor);
  const labels = Object.entries(findIn(flavors, flavor)?.spec.nodeLabels ?? {}).map((pair) => pair.join('='));
  const how = t("The pods must tolerate the flavor's nodeTaints, and their selector must agree with its nodeLabels.");
  return queued('error', {
    title: t(
      "Kueue can never admit {0}: its pods' selector or tolerations rule out every flavor of the queue {1}.",
      entry.job.name,
      queueOf(entry),
    ),
    evidence: [entry.said, labels.length > 0 ? fieldEvidence(ref, 'spec.nodeLabels', labels.join(', ')) : undefined],
    fixes: [harmless(t('Make the pods match the flavor {0}', flavor), advice(how), describe(ref))],
  });
}

/** Waiting will not help. */
export async function neverAdmitted(entry: Entry): Promise<Finding | undefined> {
  const { said, job, workload } = entry;
  const refusal = said ? lastingRefusal(said.text) : overAllFlavors(entry);
  if (!refusal) return undefined;
  const { why, resource = '', flavor = '' } = refusal;
  if (why === 'mismatch') return mismatch(entry, flavor);
  const queue = queueOf(entry);
  if (why === 'uncovered') {
    const how = t(
      'A ClusterQueue must list every resource that the pods request. Add {0} to its resourceGroups, or use another queue.',
      resource,
    );
    return queued('error', {
      title: t('Kueue can never admit {0}: the queue {1} has no quota for {2}.', job.name, queue, resource),
      evidence: [said],
      fixes: [
        harmless(
          t('Give the queue a quota for {0}', resource),
          advice(how),
          ...(entry.localQueue ? [describe(customRef('ClusterQueue', queue))] : []),
        ),
      ],
    });
  }
  const quota = quotaFor(entry, refusal);
  const wanted = refusal.wanted ?? (workload && demandOf(workload).get(resource));
  const most = refusal.most ?? quota?.nominal;
  const known = wanted !== undefined && most !== undefined;
  return queued('error', {
    confidence: said ? 'certain' : 'likely',
    title: known
      ? t(
          'Kueue can never admit {0}: it needs {1} at once, and the queue {2} can give at most {3}.',
          job.name,
          amountText(resource, wanted),
          queue,
          formatAmount(resource, most),
        )
      : t('Kueue can never admit {0}: it needs more {1} than the queue {2} can give.', job.name, resource, queue),
    explanation: t('Waiting does not help: it would not fit even if the queue were empty.'),
    evidence: [said, quota && quotaEvidence(entry, quota)],
    fixes: known
      ? [most > 0 ? shrink(entry, resource, most) : undefined, quota && raise(entry, quota, wanted), look(entry)]
      : [look(entry)],
  });
}

export function look({ workloadRef, job }: Entry): Fix {
  return harmless(t("Read Kueue's latest word on it"), describe(workloadRef ?? job));
}

function holdersOf(
  all: readonly KueueWorkload[],
  queue: string,
  { flavor, resource }: Quota,
): { name: string; amount: number }[] {
  return all
    .filter((it) => it.status.admission?.clusterQueue === queue && !holds(it, 'Finished'))
    .map((it) => ({
      name: qualifiedName({ name: controllerOf(it.metadata)?.name ?? it.metadata.name, namespace: namespaceOf(it) }),
      amount: (it.status.admission?.podSetAssignments ?? [])
        .filter(({ flavors }) => own(flavors, resource) === flavor)
        .reduce((sum, { resourceUsage }) => sum + amountOf(resource, own(resourceUsage, resource)), 0),
    }))
    .filter(({ amount }) => amount > 0)
    .sort((a, b) => b.amount - a.amount);
}

/** Kueue orders a queue by priority and then by age. */
async function countAhead(entry: Entry, all: readonly KueueWorkload[]): Promise<number> {
  const { workload: mine, inquiry, localQueues } = entry;
  if (!mine) return 0;
  const everywhere = await inquiry.source.list('LocalQueue');
  const queues = everywhere.items.length > 0 ? everywhere : localQueues;
  return all.filter((it) => {
    if (holds(it, 'QuotaReserved') || holds(it, 'Finished') || it.spec.active === false) return false;
    if (findIn(queues, it.spec.queueName ?? '', namespaceOf(it))?.spec.clusterQueue !== queueOf(entry)) return false;
    const lead = (it.spec.priority ?? 0) - (mine.spec.priority ?? 0);
    return lead > 0 || (lead === 0 && (it.metadata.creationTimestamp ?? '') < (mine.metadata.creationTimestamp ?? ''));
  }).length;
}

function aheadText(count: number): string | undefined {
  if (count === 0) return undefined;
  return count === 1 ? t('1 workload is ahead of it.') : t('{0} workloads are ahead of it.', count);
}

/** It is in a working queue, and its turn has not come. */
export async function waitingForQuota(entry: Entry): Promise<Finding> {
  const { inquiry, said, job, workload, workloadRef, clusterQueue } = entry;
  const queue = queueOf(entry);
  const busy = refusalsIn(said?.text ?? '').filter(({ why }) => why === 'busy');
  const short = busy.find(({ resource = '' }) => isGpuResource(resource)) ?? busy[0];
  const quota = short && quotaFor(entry, short);
  const everywhere = clusterQueue ? await inquiry.source.list('KueueWorkload') : entry.workloads;
  entry.unseen.push(everywhere.unseen);
  const all = everywhere.items.length > 0 ? everywhere.items : entry.workloads.items;
  const holders = quota ? holdersOf(all, queue, quota) : [];
  const used = quota?.used ?? (holders.length > 0 ? holders.reduce((sum, { amount }) => sum + amount, 0) : undefined);
  const resource = short?.resource ?? '';
  const wanted = workload && demandOf(workload).get(resource);
  const counted = quota && wanted && used !== undefined;
  const evicted = conditionOf(workload?.status, 'Evicted');
  const eviction = workloadRef && evicted?.status === 'True' ? evicted : undefined;
  const cohort = clusterQueue?.spec.cohortName ?? clusterQueue?.spec.cohort;
  const requeueAt = workload?.status.requeueState?.requeueAt;
  const plain = short
    ? t('{0} waits in Kueue: the queue {1} has too little unused quota of {2}.', job.name, queue, resource)
    : eviction
      ? t('Kueue evicted {0} ({1}), and it waits to be admitted again.', job.name, eviction.reason ?? 'Evicted')
      : said?.text.includes('to fit')
        ? t('{0} waits in Kueue: no part of the topology has room for all its pods.', job.name)
        : t('{0} waits in the queue {1}: Kueue has not admitted it yet.', job.name, queue);
  return queued('warning', {
    confidence: workload ? 'certain' : 'likely',
    title: counted
      ? t(
          '{0} waits in Kueue for {1}: the queue {2} uses {3} of its {4}.',
          job.name,
          amountText(resource, wanted),
          queue,
          formatAmount(resource, used),
          formatAmount(resource, quota.nominal),
        )
      : plain,
    explanation: sentences(
      holders[0] &&
        t(
          'The quota is held by {0}.',
          someOf(holders.map(({ name, amount }) => `${name} (${formatAmount(resource, amount)})`)),
        ),
      aheadText(await countAhead(entry, all)),
      clusterQueue?.spec.queueingStrategy === 'StrictFIFO' ? t('The queue admits strictly in order.') : undefined,
      short && cohort && t('It shares quota with the cohort {0}, whose other queues may be using it.', cohort),
      said?.text.includes('Pending the preemption')
        ? t('Kueue is preempting other workloads to make room.')
        : undefined,
      short && eviction && t('It ran before, and was evicted ({0}).', eviction.reason ?? 'Evicted'),
      requeueAt && t('Kueue tries it again at {0}.', requeueAt),
    ),
    evidence: [
      said ?? entry.hold,
      quota && quotaEvidence(entry, quota),
      workloadRef && eviction && conditionEvidence(workloadRef, eviction),
    ],
    fixes: [
      harmless(t('Wait: Kueue starts it when its turn comes'), describe(workloadRef ?? job)),
      counted && used + wanted > quota.nominal ? raise(entry, quota, used + wanted) : undefined,
    ],
  });
}
