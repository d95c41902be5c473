import { t } from '@vscode/l10n';
import { distinctUnseen, type Unseen } from '../cluster/coverage';
import { isGpuPod } from '../cluster/gpu';
import { firstSeen, lastSeen, timesSeen } from '../cluster/objects/event';
import type { Node } from '../cluster/objects/node';
import { hasCrashed } from '../cluster/pod-state';
import { nodeRef } from '../cluster/ref';
import type { Source } from '../cluster/source';
import { Inquiry, type Probe } from '../diagnosis/inquiry';
import { diagnosePod } from '../diagnosis/pod';
import { inspectNode } from '../diagnosis/supply/inspect';
import type { Comparison } from '../report/exhibits';
import type { Hit } from '../signatures/analysis';
import { analyzeText } from '../signatures/scanner';
import type { TestKind } from './test-pod';
import type { TestResult } from './test-result';

/** What our pods have found on one node. Times are epoch milliseconds. */
export interface Gathered {
  kernelLog?: { at: number; text: string };
  tests?: Partial<Record<TestKind, { at: number; result: TestResult; output: string }>>;
}

export interface HardwareFacts extends Gathered {
  node: Node;
  at: number;
  xids: (Hit & { source: string })[];
  comparison?: Comparison;
  unseen: Unseen[];
}

const MOST_PODS = 5;

export const xidsIn = (text: string): Hit[] => analyzeText(text).hits.filter(({ xid }) => xid);

async function comparisonFor(inquiry: Inquiry, node: string): Promise<Comparison | undefined> {
  const crashed = inquiry.source.cluster.podsOn(node).filter((pod) => isGpuPod(pod.spec) && hasCrashed(pod));
  for (const pod of crashed.slice(0, MOST_PODS)) {
    const { comparison } = await diagnosePod(inquiry, pod);
    if (comparison) return comparison;
  }
  return undefined;
}

/** Adds what the cluster itself knows of a node to what was gathered there. */
export async function hardwareFacts(source: Source, node: Node, gathered: Gathered): Promise<HardwareFacts> {
  const probe: Probe = { inquiry: new Inquiry(source), unseen: [] };
  const [inspection, events, comparison] = await Promise.all([
    inspectNode(probe, node),
    source.events(nodeRef(node)),
    comparisonFor(probe.inquiry, node.metadata.name),
  ]);
  const ofEvents = events.items.flatMap((event) =>
    xidsIn(event.message).map((hit) => ({
      ...hit,
      first: firstSeen(event),
      last: lastSeen(event),
      count: timesSeen(event),
      source: t('Node event'),
    })),
  );
  const others = inspection.xids.filter((hit) => !ofEvents.some(({ text }) => text === hit.text));
  const xids = [
    ...xidsIn(gathered.kernelLog?.text ?? '').map((hit) => ({ ...hit, source: t('Kernel log') })),
    ...ofEvents,
    ...others.map((hit) => ({ ...hit, source: t('Node condition or GPU stack log') })),
  ];
  return {
    ...gathered,
    node,
    at: source.observedAt(),
    xids,
    comparison,
    unseen: distinctUnseen([...probe.unseen, events.unseen]),
  };
}
