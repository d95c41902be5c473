import { distinctBy } from '../cluster/collections';
import { distinctUnseen } from '../cluster/coverage';
import type { Origin } from '../cluster/source';
import { withTargets } from '../managed/targets';
import { commandFor } from '../report/command';
import type { Exhibits } from '../report/exhibits';
import type { Report } from '../report/report';
import { withAdminRequest } from './ask-admin';
import { stillToDo } from './fixes/still-to-do';
import type { Probe } from './inquiry';

function gather(all: readonly Exhibits[]): Exhibits {
  const logs = all.flatMap((it) => it.logs ?? []);
  return {
    chain: all.find(({ chain }) => chain)?.chain,
    logs: logs.length > 0 ? distinctBy(logs, ({ title }) => title) : undefined,
    comparison: all.find(({ comparison }) => comparison)?.comparison,
  };
}

/** Gives each fix its command, aimed at the origin, and moves the findings' exhibits up to the report. */
export function complete(report: Report, origin: Origin): Report {
  const findings = report.findings.map((finding) => ({
    ...finding,
    exhibits: undefined,
    fixes: finding.fixes.map((fix) => ({ ...fix, command: commandFor(fix.steps, origin) })),
  }));
  return { ...report, ...gather([...report.findings.flatMap(({ exhibits }) => exhibits ?? []), report]), findings };
}

/** Completes the report of a probe, with each of its gaps listed once. */
export async function finish({ inquiry, unseen }: Probe, report: Omit<Report, 'unseen'>): Promise<Report> {
  const findings = await Promise.all(
    report.findings.map(async (finding) => ({
      ...finding,
      fixes: await Promise.all(
        stillToDo(finding.fixes, inquiry.source.cluster).map((fix) => withTargets(inquiry, fix)),
      ),
    })),
  );
  return complete(withAdminRequest({ ...report, findings, unseen: distinctUnseen(unseen) }), inquiry.source.origin);
}
