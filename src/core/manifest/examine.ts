import type { RuntimeClass } from '../cluster/objects/node';
import { isRecord } from '../cluster/shape';
import { admittedPod } from './admit';
import type { ManifestDocument } from './document';
import type { ClusterFacts } from './facts';
import { gpuUse } from './gpu-pod';
import type { GpuSite } from './result';
import { RULES } from './rules';
import { samePath } from './rules/support/raw';
import type { Draft } from './rules/support/rule';
import { podSites } from './sites';

/** What, beside a document itself, decides its findings. */
export interface Setting {
  text: string;
  localClasses: readonly RuntimeClass[];
  facts?: ClusterFacts;
  fileName?: string;
}

export interface Examined {
  site: GpuSite;
  drafts: Draft[];
}

function runRules(document: ManifestDocument, { text, localClasses, facts, fileName }: Setting): Examined[] {
  const reported: Draft[] = [];
  return podSites(document, { fileName }).flatMap((plain) => {
    const use = gpuUse(plain);
    if (!use) return [];
    const site = { ...plain, localClasses };
    const pod = admittedPod(site, facts);
    const found: Draft[] = [];
    for (const rule of RULES) found.push(...rule({ text, site, use, pod, facts, found }));
    // The templates of one object can share a field, and so a fault.
    const drafts = found.filter(
      ({ code, path }) => !reported.some((it) => it.code === code && samePath(it.path, path)),
    );
    reported.push(...drafts);
    return [{ site, drafts }];
  });
}

const known = new WeakMap<object, { facts?: ClusterFacts; key: string; examined: Examined[] }>();

/** A document that was not parsed again keeps its value, and drafts hold no offsets, so they outlive edits around it. */
export function examine(document: ManifestDocument, setting: Setting): Examined[] {
  const { facts, fileName, localClasses } = setting;
  if (!isRecord(document.value)) return runRules(document, setting);
  const key = JSON.stringify([facts?.cluster.revision, fileName, localClasses]);
  let entry = known.get(document.value);
  if (entry?.key !== key || entry.facts !== facts) {
    known.set(document.value, (entry = { facts, key, examined: runRules(document, setting) }));
  }
  return entry.examined.map(({ site, drafts }) => ({ site: { ...site, document }, drafts }));
}
