import { t } from '@vscode/l10n';
import { addTo } from '../cluster/collections';
import { distinctUnseen, type Unseen } from '../cluster/coverage';
import { runtimeClass, type RuntimeClass } from '../cluster/objects/node';
import type { Code } from '../report/catalogue';
import type { Finding, Report } from '../report/report';
import { directivesIn, levelIn, type Level } from './directives';
import type { Change, Manifest } from './document';
import { withPaths } from './edit/values';
import { examiner } from './examine';
import type { ClusterFacts } from './facts';
import { findingOf, syntaxFinding } from './finding';
import { parseManifest } from './parse';
import { reachOf } from './reach';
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

/** Tells each fix of the others like it, so that an anchor whose users all have a fault is fixed where it stands. */
function withAlike(findings: readonly ManifestFinding[]): ManifestFinding[] {
  const groups = new Map<string, Change[][]>();
  return findings.map((finding) => ({
    ...finding,
    quickFixes: finding.quickFixes.map((fix) => {
      const key = JSON.stringify([
        finding.code,
        fix.changes.map((change) => withPaths(change, (path) => path.slice(-1))),
      ]);
      addTo(groups, key, fix.changes);
      return { ...fix, alike: groups.get(key) };
    }),
  }));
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
    const own: ManifestFinding[] = [];
    for (const { site, drafts } of examine(document)) {
      sites.push(site);
      for (const draft of drafts) {
        const finding = findingOf(manifest, site, draft);
        const line = finding.range?.start.line ?? 0;
        const level = levelIn(directives, draft.code, line, () => reachOf(manifest, site, draft));
        own.push(...atLevel(finding, level ?? levels[draft.code]));
      }
    }
    for (const finding of document.aliases.length > 0 ? withAlike(own) : own) findings.push(finding);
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
