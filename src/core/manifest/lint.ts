import { t } from '@vscode/l10n';
import { distinctUnseen, type Unseen } from '../cluster/coverage';
import { runtimeClass, type RuntimeClass } from '../cluster/objects/node';
import type { Code } from '../report/catalogue';
import type { Finding, Report } from '../report/report';
import { directivesIn, levelIn, type Level } from './directives';
import type { Manifest } from './document';
import { examiner } from './examine';
import type { ClusterFacts } from './facts';
import { findingOf, syntaxFinding } from './finding';
import { parseManifest } from './parse';
import type { GpuSite, LintResult, ManifestFinding } from './result';
import { child, children, fieldAt } from './rules/support/raw';

export { ignoreComment } from './directives';

export interface LintOptions {
  facts?: ClusterFacts;
  /** A comment in the file wins over these. */
  levels?: Partial<Record<Code, Level>>;
  fileName?: string;
  /** The result for an earlier text of the same file, of which only what changed is parsed again. */
  previous?: LintResult;
}

function classesIn({ documents }: Manifest): RuntimeClass[] {
  return documents
    .map((document) => fieldAt(document, []))
    .flatMap((root) => [root, ...children(child(root, 'items'))])
    .filter((object) => child(object, 'kind').value === 'RuntimeClass')
    .flatMap(({ value }) => runtimeClass(value) ?? []);
}

function gapsIn({ cluster, runtimeClasses, limitRanges }: ClusterFacts): Unseen[] {
  return distinctUnseen(
    [cluster.nodeCoverage(), cluster.podCoverage(), runtimeClasses, limitRanges].map((it) => it.unseen),
  );
}

function atLevel(finding: ManifestFinding, level: Level = finding.severity): ManifestFinding[] {
  return level === 'off' ? [] : [{ ...finding, severity: level }];
}

/** Checks every GPU pod of a file. Findings are in the order of the text. */
export function lint(text: string, { facts, levels = {}, fileName, previous }: LintOptions = {}): LintResult {
  const manifest = parseManifest(text, previous?.manifest);
  const examine = examiner({ text, localClasses: classesIn(manifest), facts, fileName });
  const sites: GpuSite[] = [];
  const findings = manifest.errors.flatMap((error) =>
    atLevel(syntaxFinding(manifest, error), levels['manifest/yaml-syntax']),
  );
  for (const document of manifest.documents) {
    const directives = directivesIn(manifest, document);
    for (const { site, drafts } of examine(document)) {
      sites.push(site);
      for (const draft of drafts) {
        const finding = findingOf(manifest, site, draft);
        findings.push(
          ...atLevel(finding, levelIn(directives, draft.code, finding.range?.start.line ?? 0) ?? levels[draft.code]),
        );
      }
    }
  }
  findings.sort((a, b) => a.span.start - b.span.start);
  return { manifest, sites, findings, unseen: facts && sites.length > 0 ? gapsIn(facts) : [] };
}

const SEVERITIES = ['error', 'warning', 'info'];

/** The result as plain data, gravest finding first. */
export function reportOf(name: string, { sites, findings, unseen }: LintResult): Report {
  const plain = findings.map(({ code, severity, confidence, title, explanation, evidence, fixes, range }): Finding => ({
    code,
    severity,
    confidence,
    title,
    ...(explanation && { explanation }),
    evidence,
    fixes,
    range,
  }));
  const summary =
    sites.length > 0 ? t('Nothing is wrong with the GPU pods in this file.') : t('This file describes no GPU pod.');
  return {
    subject: { kind: 'File', name },
    ...(plain.length === 0 && { summary }),
    findings: plain.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
    unseen,
  };
}
