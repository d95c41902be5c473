import { t } from '@vscode/l10n';
import { isGpuResource } from '../../cluster/gpu';
import { isControlPlaneTaint, taintOrigin } from '../../cluster/node-health';
import type { Code } from '../../report/catalogue';
import type { Fix } from '../../report/fix';
import type { Evidence, Finding } from '../../report/report';
import { advice, harmless, inspect } from '../../report/steps';
import type { FilterName } from '../../scheduling/blocker';
import type { Reason } from '../../scheduling/reasons';
import type { PodCase } from '../inquiry';
import { isMeantFor, isOutdated, selectsNodes, specEvidence, tolerationFix } from './own-spec';

interface Reading {
  code: Code;
  /** Higher for a reason that only a node near to fitting can give. */
  weight: number;
  title: string;
  fix: Fix;
  taint?: Reason['taint'];
}

/** The weight from which a reading needs no other to be ruled out. */
const CLEAR = 6;

const listNodes = (columns: string): Fix['steps'][number] =>
  inspect(undefined, 'get', 'nodes', '-o', `custom-columns=NODE:.metadata.name,${columns}`);

function readTaint({ taint }: Reason): Reading {
  const origin = taint ? taintOrigin(taint) : 'person';
  if (origin === 'cordon') return readCordon();
  if (taint && origin === 'health') {
    return {
      code: 'scheduling/node-not-ready',
      weight: 5,
      title: t('The scheduler passed over nodes that are not healthy: they have the taint {0}.', taint.key),
      fix: harmless(
        t('Mend the node; do not tolerate its taint'),
        advice(t('Kubernetes removes this taint when the node recovers.')),
        inspect(undefined, 'get', 'nodes', '-o', 'wide'),
      ),
    };
  }
  const value = taint?.value ? `  operator: Equal\n  value: ${JSON.stringify(taint.value)}` : '  operator: Exists';
  const name = taint && (taint.value ? `${taint.key}=${taint.value}` : taint.key);
  return {
    code: 'scheduling/untolerated-taint',
    taint,
    // Nearly every cluster has a tainted control plane, which an unnamed taint may well be.
    weight: !taint ? 1.5 : isControlPlaneTaint(taint) ? 0 : 4,
    title: name
      ? t('The scheduler passed over nodes with the taint {0}, which the pod does not tolerate.', name)
      : t('The scheduler passed over nodes with a taint that the pod does not tolerate.'),
    fix: harmless(
      t('Tolerate the taint, if the pod is meant for those nodes'),
      advice(
        t("Compare the nodes' taints with the pod's tolerations: key, value and effect must all match."),
        taint && `tolerations:\n- key: ${JSON.stringify(taint.key)}\n${value}\n`,
      ),
      listNodes('TAINTS:.spec.taints'),
    ),
  };
}

function readCordon(): Reading {
  return {
    code: 'scheduling/node-cordoned',
    weight: 4.5,
    title: t('The scheduler passed over nodes that are cordoned.'),
    fix: harmless(t('Find the cordoned nodes, and ask why'), listNodes('CORDONED:.spec.unschedulable')),
  };
}

function readShortage({ resource = '' }: Reason): Reading {
  const look = inspect(undefined, 'describe', 'nodes');
  if (isGpuResource(resource)) {
    const how = t('The scheduler says the same of a full node, a CPU node and a node whose device plugin is broken.');
    return {
      code: 'gpu/all-in-use',
      weight: 2,
      title: t('The scheduler found too little free {0}: the GPUs may be in use, or not be offered at all.', resource),
      fix: harmless(t('Compare what each node offers with what its pods request'), advice(how), look),
    };
  }
  return {
    code: 'scheduling/insufficient-resource',
    weight: 1.8,
    title: t('The scheduler passed over nodes with too little free {0}.', resource),
    fix: harmless(t('Request less, or make room'), look),
  };
}

function read(reason: Reason): Reading | undefined {
  const said = (code: Code, weight: number, title: string, ...steps: Fix['steps']): Reading => ({
    code,
    weight: reason.early === 'pod' ? 10 : weight,
    title: reason.meaning ?? reason.text,
    fix: harmless(title, ...steps),
  });
  const inSpec = advice(
    t("The rule is in the pod's spec. Diagnose the pod with access to the nodes for an exact fix."),
  );
  switch (reason.filter) {
    case 'NodeUnschedulable':
      return readCordon();
    case 'TaintToleration':
      return readTaint(reason);
    case 'NodeResourcesFit':
      return readShortage(reason);
    case 'NodeName':
    case 'NodeAffinity':
      return {
        code: 'scheduling/node-selector',
        weight: 1.6,
        title: t("The scheduler passed over nodes that do not match the pod's node selector or affinity."),
        fix: harmless(
          t("Compare the selector with the nodes' labels"),
          inspect(undefined, 'get', 'nodes', '--show-labels'),
        ),
      };
    case 'NodePorts':
      return said('scheduling/host-port', 6, t('Drop the host port, or run one such pod a node'), inSpec);
    case 'PodTopologySpread':
      return said('scheduling/topology-spread', 7, t('Loosen the spread constraint'), inSpec);
    case 'InterPodAffinity':
      return said('scheduling/pod-affinity', 7, t('Loosen the affinity rule, or add a node'), inSpec);
    case 'VolumeRestrictions':
    case 'NodeVolumeLimits':
    case 'VolumeBinding':
    case 'VolumeZone':
      return said(
        'scheduling/volume',
        7,
        t("Look at the pod's volume claims"),
        inspect(undefined, 'get', 'pvc,pv', '-A'),
      );
    case 'DynamicResources':
      return said(
        'scheduling/claim',
        8,
        t("Compare the pod's claims with the devices that drivers publish"),
        inspect(undefined, 'get', 'deviceclasses,resourceslices,resourceclaims', '-A'),
      );
    default:
      return undefined;
  }
}

export interface MessageHints {
  /** Only reasons of these filters count: the model has ruled the others out on the nodes that matter. */
  filters?: ReadonlySet<FilterName>;
  /** The pod is known to have a node selector. */
  selects?: boolean;
  /** The pod that the message is about, whose spec tells which reasons matter to it. */
  subject?: PodCase;
}

/**
 * The likeliest cause by the scheduler's message alone. It names each node's first failure and does not say which
 * nodes have a GPU, so the reason from the latest filter is the best guess: those nodes passed all the earlier ones.
 */
export function causeFromMessage(
  reasons: readonly Reason[],
  evidence: Evidence,
  hints: MessageHints,
): Finding | undefined {
  const relevant = reasons.filter(
    ({ filter, early }) => early !== 'cut' && filter && hints.filters?.has(filter) !== false,
  );
  const nodesShortOf = (gpu: boolean): number =>
    Math.max(
      0,
      ...relevant.map(({ resource, nodes = 0 }) => (resource && isGpuResource(resource) === gpu ? nodes : 0)),
    );
  // More nodes lack CPU or memory than lack a GPU, so one of them has the GPU free.
  const gpuIsFree = nodesShortOf(false) > nodesShortOf(true);
  const { subject } = hints;
  const spec = subject?.pod.spec;
  const readings = relevant.flatMap((reason) => (spec && isOutdated(reason, spec) ? [] : (read(reason) ?? [])));
  // A node that is short of room has passed the selector, so the pod is meant for it; a tainted one may be any node.
  const reachedItsNodes = (spec ? selectsNodes(spec) : hints.selects) === true && relevant.some((it) => it.resource);
  const weightOf = ({ code, weight, taint }: Reading): number => {
    const meant = spec && taint && weight > 0 ? isMeantFor(spec, taint) : undefined;
    if (meant) return CLEAR;
    if ((reachedItsNodes || meant === false) && code === 'scheduling/untolerated-taint') return Math.min(weight, 0.5);
    return gpuIsFree && code === 'gpu/all-in-use' ? 1 : weight;
  };
  const [best, second] = readings.sort((a, b) => weightOf(b) - weightOf(a));
  if (!best) return undefined;
  const vague = best.code === 'gpu/all-in-use' && !hints.filters;
  const clear = !vague && (weightOf(best) >= CLEAR || !second || second.weight === 0 || second.code === best.code);
  const rival = subject && !clear && second && second.weight > 0 && second.code !== best.code ? second : undefined;
  const weighed = rival ? [best, rival] : [best];
  const patch = subject && best.taint && tolerationFix(subject, best.taint);
  return {
    code: best.code,
    severity: best.code === 'gpu/all-in-use' || best.code === 'scheduling/insufficient-resource' ? 'warning' : 'error',
    confidence: clear ? 'likely' : 'possible',
    title: best.title,
    explanation: rival
      ? t("This is read from the scheduler's message, which allows another cause too. {0}", rival.title)
      : t("This is read from the scheduler's message, which gives only the first failure on each node."),
    evidence: [evidence, ...weighed.flatMap(({ code }) => (subject && specEvidence(subject.pod, code)) ?? [])],
    fixes: [patch ?? best.fix, ...(rival ? [rival.fix] : [])],
  };
}
