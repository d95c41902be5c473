import { t } from '@vscode/l10n';
import { formatRef, type Ref } from '../../core/cluster/ref';
import type { RawObject } from '../../core/cluster/source';
import { UserError } from '../../core/cluster/user-error';
import { writingSteps, type Fix, type WritingStep } from '../../core/report/fix';
import { toYaml } from '../../core/report/yaml';
import type { LiveSource } from '../../sources/live';
import { hasStatus } from '../../sources/live/errors';
import { dryRun } from '../../sources/live/writer';
import { Conflict, onLatest } from './guard';
import { contentOf, merged, metaOf, readObject, recordOf, shortenedLists } from './objects';
import { describeChange } from './wording';
import { deleteWrite, patchOf, patchWrite, targetOf } from './writes';

/** One step, with its object before and after: as foreseen in a plan, and as it happened once applied. */
export interface Change {
  step: WritingStep;
  target: Ref;
  before?: RawObject;
  after?: RawObject;
  /** Why the dry run could not vouch for it. */
  doubt?: string;
}

const DELETION_MARKS = { metadata: { generation: null, deletionTimestamp: null, deletionGracePeriodSeconds: null } };

/** A list in a patch replaces the whole list, which is safe only if the diagnosis saw all that it holds. */
function assertNothingLost(fix: Fix, { step, target, before = {}, after = {} }: Change): void {
  if (step.action !== 'patch' && step.action !== 'recreate') return;
  const basis = fix.basis?.find((it) => formatRef(it.target) === formatRef(target));
  const edited = basis?.generation !== recordOf(before.metadata).generation;
  // No fix takes a toleration away, and its list may come from a pod or from a listing that is seconds old.
  const lost = shortenedLists(before.spec, after.spec).find((field) => edited || field === 'tolerations');
  if (lost === undefined) return;
  const message = t(
    'This fix would drop an entry of {0} in {1} that the diagnosis did not see, so nothing was changed. Refresh the report and try again.',
    lost,
    formatRef(target),
  );
  throw new Conflict(target, message);
}

/** The server finds the name taken only after admission and validation, so that answer is a pass. */
async function tryCreating(
  source: LiveSource,
  target: Ref,
  body: RawObject,
  late: boolean,
): Promise<string | undefined> {
  try {
    await dryRun(source, { verb: 'create', target, body, command: '' });
  } catch (error) {
    if (hasStatus(error, 409)) return undefined;
    // The old object still counts against a quota, and what an earlier step creates is not there yet.
    if (!hasStatus(error, 403) || !(late || error.detail?.includes('exceeded quota'))) throw error;
    return t(
      'The server would refuse the new {0} at present, and may still do so afterwards. {1}',
      formatRef(target),
      error.message,
    );
  }
  return undefined;
}

async function foresee(source: LiveSource, fix: Fix, step: WritingStep, late: boolean): Promise<Change> {
  const target = targetOf(step);
  if (step.action === 'create') {
    return { step, target, after: await dryRun(source, { verb: 'create', target, body: step.object, command: '' }) };
  }
  return onLatest(async () => {
    const before = await readObject(source, target);
    if (!before && step.action === 'delete') return { step, target };
    const uid = fix.basis?.find((it) => formatRef(it.target) === formatRef(target))?.uid;
    if (!before || (uid && uid !== metaOf(before, 'uid'))) {
      throw new Conflict(
        target,
        t('{0} is gone or was replaced since the diagnosis. Refresh the report.', formatRef(target)),
      );
    }
    const patch = patchOf(step, before);
    if (patch) return { step, target, before, after: await dryRun(source, patchWrite(target, patch, before, '')) };
    await dryRun(source, deleteWrite(target, before, ''));
    if (step.action !== 'recreate') return { step, target, before };
    const after = merged(merged(before, step.patch), DELETION_MARKS);
    return { step, target, before, after, doubt: await tryCreating(source, target, after, late) };
  });
}

/** Tries every step of a fix on the server, which stores nothing. Throws if one is refused or would lose an edit. */
export async function planFix(source: LiveSource, fix: Fix): Promise<Change[]> {
  const plan: Change[] = [];
  for (const step of writingSteps(fix)) {
    const late = plan.some((earlier) => earlier.step.action === 'create');
    const change = await foresee(source, fix, step, late).catch((error: unknown) => {
      if (error instanceof Conflict || !(error instanceof UserError)) throw error;
      throw new UserError(
        t('The dry run on {0} failed, and nothing was changed. {1}', formatRef(targetOf(step)), error.message),
      );
    });
    assertNothingLost(fix, change);
    plan.push(change);
  }
  return plan;
}

/** One side of the diff: a YAML document for each step. */
export function sideOf(plan: readonly Change[], side: 'before' | 'after'): string {
  const documents = plan.map((change) => {
    const object = change[side];
    return `# ${describeChange(change)}\n${object ? toYaml(contentOf(object)) : ''}`;
  });
  return documents.join('---\n');
}
