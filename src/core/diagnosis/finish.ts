import { distinctUnseen } from '../cluster/coverage';
import { commandFor } from '../report/command';
import type { Report } from '../report/report';
import type { Probe } from './inquiry';

/** Completes a report: each fix gets its command, aimed at this source, and each gap is listed once. */
export function finish({ inquiry, unseen }: Probe, report: Omit<Report, 'unseen'>): Report {
  const findings = report.findings.map((finding) => ({
    ...finding,
    fixes: finding.fixes.map((fix) => ({ ...fix, command: commandFor(fix.steps, inquiry.source.origin) })),
  }));
  return { ...report, findings, unseen: distinctUnseen(unseen) };
}
