import type { Unseen } from '../cluster/coverage';
import type { RuntimeClass } from '../cluster/objects/node';
import type { Finding } from '../report/report';
import type { Change, Manifest, Span } from './document';
import type { PodSite } from './site';

/** A site with what the rest of its file says about it. */
export interface GpuSite extends PodSite {
  /** The RuntimeClasses that are applied together with it. */
  localClasses?: readonly RuntimeClass[];
}

/** An edit that mends a finding. */
export interface QuickFix {
  title: string;
  changes: Change[];
  /** It changes neither where the pod runs nor what it gets, so it may be applied unasked. */
  safe: boolean;
  /** The changes of every fix like it in a document with anchors, where one edit may serve for several. */
  alike?: Change[][];
}

/** Its `fixes` are derived from its quick fixes, or are advice where no edit can mend it. */
export interface ManifestFinding extends Finding {
  span: Span;
  /** Absent for a syntax error. */
  site?: GpuSite;
  /** Best first. */
  quickFixes: QuickFix[];
}

export interface LintResult {
  manifest: Manifest;
  /** Only those of GPU pods. */
  sites: GpuSite[];
  findings: ManifestFinding[];
  /** What the rules would have read of the cluster, and could not. */
  unseen: Unseen[];
}
