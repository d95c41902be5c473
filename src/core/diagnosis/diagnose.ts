import { isUnscheduled } from '../cluster/objects/pod';
import type { Pause } from '../cluster/pause';
import type { Ref } from '../cluster/ref';
import type { Source } from '../cluster/source';
import { refreshDevices } from '../devices/load';
import type { Report } from '../report/report';
import { Inquiry } from './inquiry';
import { diagnoseNode } from './node';
import { diagnosePod } from './pod';
import { resolveSubject } from './subject';
import { troubledGpuNodes } from './suspects';
import { likePods, podsToSweep, workloadsToSweep } from './sweep';
import { diagnoseCreation, diagnoseWorkload } from './workload';

const MOST_TRIES = 3;

async function diagnoseSubject(inquiry: Inquiry, ref: Ref): Promise<Report> {
  const subject = await resolveSubject(inquiry.source, ref);
  if ('pod' in subject) return diagnosePod(inquiry, subject.pod);
  return 'node' in subject ? diagnoseNode(inquiry, subject.node) : diagnoseWorkload(inquiry, subject.workload);
}

/** Diagnoses one pod, node or workload. Throws a `UserError` when there is no such thing. */
export async function diagnose(source: Source, ref: Ref, pause?: Pause): Promise<Report> {
  await refreshDevices(source);
  for (let tries = 1; ; tries++) {
    const inquiry = new Inquiry(source, { pause });
    const report = await diagnoseSubject(inquiry, ref);
    if (!inquiry.isOvertaken || tries === MOST_TRIES) return report;
  }
}

/**
 * A report for every GPU pod, workload and node in trouble; one stands for like pods that have a node. The namespace
 * does not narrow the nodes.
 */
export async function diagnoseAll(source: Source, { namespace }: { namespace?: string } = {}): Promise<Report[]> {
  const inquiry = new Inquiry(source, { sweep: true });
  await refreshDevices(source);
  const reports: Report[] = [];
  const pods = await podsToSweep(inquiry, namespace);
  const bound = likePods(pods.filter((pod) => !isUnscheduled(pod))).flatMap((group) => group.slice(0, 1));
  for (const pod of [...pods.filter(isUnscheduled), ...bound]) reports.push(await diagnosePod(inquiry, pod));
  for (const owner of await workloadsToSweep(inquiry, namespace)) {
    const report = await diagnoseCreation(inquiry, owner);
    if (report) reports.push(report);
  }
  for (const node of await troubledGpuNodes(source.cluster)) reports.push(await diagnoseNode(inquiry, node));
  return reports.filter(({ findings }) => findings.length > 0);
}
