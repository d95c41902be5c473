import type { Ref } from '../cluster/ref';
import type { Source } from '../cluster/source';
import type { Report } from '../report/report';
import { Inquiry } from './inquiry';
import { diagnoseNode } from './node';
import { diagnosePod } from './pod';
import { resolveSubject } from './subject';
import { troubledGpuNodes, troubledGpuPods } from './suspects';
import { diagnoseWorkload } from './workload';

/** Diagnoses one pod, node or workload. Throws a `UserError` when there is no such thing. */
export async function diagnose(source: Source, ref: Ref): Promise<Report> {
  const inquiry = new Inquiry(source);
  const subject = await resolveSubject(source, ref);
  if ('pod' in subject) return diagnosePod(inquiry, subject.pod);
  return 'node' in subject ? diagnoseNode(inquiry, subject.node) : diagnoseWorkload(inquiry, subject.workload);
}

/** A report for every GPU pod and GPU node in trouble. The namespace narrows the pods only. */
export async function diagnoseAll(source: Source, { namespace }: { namespace?: string } = {}): Promise<Report[]> {
  const inquiry = new Inquiry(source, true);
  const reports: Report[] = [];
  for (const pod of troubledGpuPods(source.cluster, namespace)) reports.push(await diagnosePod(inquiry, pod));
  for (const node of troubledGpuNodes(source.cluster)) reports.push(await diagnoseNode(inquiry, node));
  return reports.filter(({ findings }) => findings.length > 0);
}
