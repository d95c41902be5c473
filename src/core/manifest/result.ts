import type { Finding } from '../report/report';
import type { Change, Manifest, Span } from './document';
import type { PodSite } from './site';

/** An edit that mends a finding. */
export interface QuickFix {
  title: string;
  changes: Change[];
  /** It changes neither where the pod runs nor what it gets, so it may be applied unasked. */
  safe: boolean;
}

/** Its `fixes` are derived from its quick fixes, or are advice where no edit can mend it. */
export interface ManifestFinding extends Finding {
  span: Span;
  /** Absent for a syntax error. */
  site?: PodSite;
  /** Best first. */
  quickFixes: QuickFix[];
}

export interface LintResult {
  manifest: Manifest;
  /** Only those of GPU pods. */
  sites: PodSite[];
  findings: ManifestFinding[];
}
