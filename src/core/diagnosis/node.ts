import { t } from '@vscode/l10n';
import { expectedGpuResource, gpuStock } from '../cluster/gpu';
import { advertisesNoGpu, badConditions, unhealthyGpuResources } from '../cluster/node-health';
import type { Node } from '../cluster/objects/node';
import { nodeRef } from '../cluster/ref';
import type { Finding, Report } from '../report/report';
import { finish } from './finish';
import type { Inquiry, Probe } from './inquiry';
import { cordonEvidence, cordonRemedies } from './scheduling/causes/cordon';
import { notReadyFinding } from './scheduling/causes/not-ready';
import { explainSupply } from './supply/explain';

function cordoned(node: Node): Finding {
  return {
    code: 'scheduling/node-cordoned',
    severity: 'warning',
    confidence: 'certain',
    title: t('Node {0} is cordoned, so it takes no new pods.', node.metadata.name),
    evidence: cordonEvidence(node),
    fixes: cordonRemedies(node).map(({ title, risk, steps = [] }) => ({ title, risk, steps })),
  };
}

function summaryOf({ inquiry: { source } }: Probe, node: Node): string {
  const stock = gpuStock(node, source.cluster).map(({ resource, allocatable }) => `${resource}: ${allocatable}`);
  return stock.length > 0
    ? t('The node is ready and offers {0}.', stock.join(', '))
    : t('The node is ready, and shows no sign of a GPU.');
}

export async function diagnoseNode(inquiry: Inquiry, node: Node): Promise<Report> {
  const probe: Probe = { inquiry, unseen: [] };
  const short = advertisesNoGpu(node) ? [expectedGpuResource(node)] : unhealthyGpuResources(node);
  const findings = [
    ...(badConditions(node).length > 0 ? [notReadyFinding(node)] : []),
    ...(await Promise.all(short.map((resource) => explainSupply(probe, node, resource)))),
    ...(node.spec.unschedulable ? [cordoned(node)] : []),
  ];
  return finish(probe, {
    subject: nodeRef(node),
    findings,
    ...(findings.length === 0 && { summary: summaryOf(probe, node) }),
  });
}
