import { t } from '@vscode/l10n';
import { distinctUnseen, type Unseen } from '../cluster/coverage';
import { runtimeClass, type RuntimeClass } from '../cluster/objects/node';
import type { Code } from '../report/catalogue';
import type { Finding, Report } from '../report/report';
import { admittedPod } from './admit';
import { directivesIn, levelIn, type Level } from './directives';
import type { Manifest } from './document';
import type { ClusterFacts } from './facts';
import { findingOf, syntaxFinding } from './finding';
import { gpuUse } from './gpu-pod';
import { parseManifest } from './parse';
import type { GpuSite, LintResult, ManifestFinding } from './result';
import { RULES } from './rules';
import { child, children, fieldAt, samePath } from './rules/support/raw';
import type { Draft, Subject } from './rules/support/rule';
import { podSites } from './sites';

export { ignoreComment } from './directives';

export interface LintOptions {
  facts?: ClusterFacts;
  /** A comment in the file wins over these. */
  levels?: Partial<Record<Code, Level>>;
  fileName?: string;
  /** The result for an earlier text of the same file, whose unchanged documents are not parsed again. */
  previous?: LintResult;
}

function classesIn({ documents }: Manifest): RuntimeClass[] {
  return documents
    .map((document) => fieldAt(document, []))
    .flatMap((root) => [root, ...children(child(root, 'items'))])
    .filter((object) => child(object, 'kind').value === 'RuntimeClass')
    .flatMap(({ value }) => runtimeClass(value) ?? []);
}

function runRules(subject: Omit<Subject, 'found'>): Draft[] {
  const found: Draft[] = [];
  for (const rule of RULES) found.push(...rule({ ...subject, found }));
  return found;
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
  const localClasses = classesIn(manifest);
  const sites: GpuSite[] = [];
  const findings = manifest.errors.flatMap((error) =>
    atLevel(syntaxFinding(manifest, error), levels['manifest/yaml-syntax']),
  );
  for (const document of manifest.documents) {
    const directives = directivesIn(manifest, document);
    const reported: Draft[] = [];
    for (const found of podSites(document, { fileName })) {
      const use = gpuUse(found);
      if (!use) continue;
      const site = { ...found, localClasses };
      sites.push(site);
      // The templates of one object can share a field, and so a fault.
      const drafts = runRules({ text, site, use, pod: admittedPod(site, facts), facts }).filter(
        ({ code, path }) => !reported.some((other) => other.code === code && samePath(other.path, path)),
      );
      reported.push(...drafts);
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
