import { isUnscheduled, type Pod } from '../cluster/objects/pod';
import { podRef } from '../cluster/ref';
import { withOwnClaims } from '../devices/load';
import type { Report } from '../report/report';
import { diagnoseBound } from './bound';
import { openCase } from './check';
import { finish } from './finish';
import { onPlatform } from './fixes/on-platform';
import type { Inquiry } from './inquiry';
import { diagnoseUnscheduled } from './scheduling/unscheduled';

export async function diagnosePod(inquiry: Inquiry, held: Pod): Promise<Report> {
  const pod = await withOwnClaims(held, inquiry.source);
  const subject = await openCase({ inquiry, unseen: [] }, pod);
  const found = isUnscheduled(pod) ? await diagnoseUnscheduled(subject) : await diagnoseBound(subject);
  const findings = onPlatform(found.findings, inquiry.source.cluster);
  return finish(subject, { subject: podRef(pod), owner: subject.owners.at(-1)?.ref, ...found, findings });
}
