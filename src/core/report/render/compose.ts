import { t } from '@vscode/l10n';
import type { Group } from '../../cluster/collections';
import { distinctUnseen } from '../../cluster/coverage';
import type { Report } from '../report';
import { group, indented, line, toned, type Block } from './document';
import type { Outcome } from './outcome';
import { chainSection } from './sections/chain';
import { comparisonSection } from './sections/comparison';
import { filesSection } from './sections/files';
import { causeLine, findingsSection } from './sections/findings';
import { fixBody } from './sections/fixes';
import { logsSection } from './sections/logs';
import { nodesSection } from './sections/nodes';
import { schedulerSection } from './sections/scheduler';
import { stagesSection } from './sections/stages';
import { subjectBlock } from './sections/subject';
import { unseenSection } from './sections/unseen';
import { groupReports } from './view/report-groups';
import { headline } from './view/words';

/** A full report from top to bottom. A section with nothing to say gives no blocks. */
const SECTIONS: ((report: Report) => Block[])[] = [
  findingsSection,
  chainSection,
  comparisonSection,
  logsSection,
  stagesSection,
  nodesSection,
  schedulerSection,
];

function inFull(reports: Group<Report>): Block[] {
  return [subjectBlock(reports), ...SECTIONS.flatMap((section) => section(reports[0]))];
}

function inBrief(reports: Group<Report>): Block[] {
  const { findings } = reports[0];
  const causes = findings.length > 0 ? findings.map((finding) => causeLine(finding)) : [line(headline(reports[0]))];
  const fix = findings[0]?.fixes[0];
  const help = fix ? [line(toned('info', t('help:')), ' ', fix.title), ...fixBody(fix)] : [];
  return [group([subjectBlock(reports), ...causes, indented(help)])];
}

function closingBlocks({ closing }: Outcome): Block[] {
  if (!closing) return [];
  const command: Block[] = closing.command ? [{ type: 'code', text: closing.command, language: 'sh' }] : [];
  return [group([line(closing.text), ...command])];
}

/** Lays an outcome out for people: like pods are told once, and so is each thing that was not seen. */
export function compose(outcome: Outcome): Block[] {
  const { reports, files, compact, unseen = [] } = outcome;
  return [
    ...(files ? filesSection(files) : groupReports(reports).flatMap(compact ? inBrief : inFull)),
    ...closingBlocks(outcome),
    ...unseenSection(distinctUnseen([...reports.flatMap((report) => report.unseen), ...unseen])),
  ];
}
