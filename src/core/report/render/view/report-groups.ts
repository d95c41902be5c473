import { formatRef } from '../../../cluster/ref';
import type { Report } from '../../report';
import { groupBy, type Group } from './group-by';

/** The pods of one workload whose findings read the same but for the pod's name. Any other report stands alone. */
export function groupReports(reports: readonly Report[]): Group<Report>[] {
  return groupBy(reports, ({ subject, owner, summary, findings }) => {
    if (!owner) return formatRef(subject);
    const sentences = findings.length > 0 ? findings.map(({ title }) => title) : [summary ?? ''];
    return [
      formatRef(owner),
      findings.map(({ code, severity }) => [code, severity]),
      sentences.map((sentence) => sentence.replaceAll(subject.name, '')),
    ];
  });
}
