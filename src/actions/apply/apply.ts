import { t } from '@vscode/l10n';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { formatRef } from '../../core/cluster/ref';
import { number } from '../../core/cluster/shape';
import type { RawObject } from '../../core/cluster/source';
import { UserError } from '../../core/cluster/user-error';
import { commandFor, kubectl } from '../../core/report/command';
import type { Step } from '../../core/report/fix';
import type { LiveSource } from '../../sources/live';
import { isNotFound, reasonOf } from '../../sources/live/errors';
import { Conflict, onLatest } from './guard';
import { agreeOn, contentOf, metaOf, readObject, recordOf, refOf } from './objects';
import type { Change } from './plan';
import type { Access } from './send';
import { describeChange } from './wording';
import { deleteWrite, patchOf, patchWrite } from './writes';

export interface Applied {
  /** What has happened, in order. */
  done: Change[];
  /** Why it stopped, and what had been done by then. */
  failure?: string;
}

const POLL_MS = 300;
const DELETION_SLACK_SECONDS = 60;

const commandOf = ({ source }: Access, step: Step): string => commandFor([step], source.origin) ?? '';

/** Agents write to nodes and pods all the time, so there only what bears on the step counts. */
function isAsPreviewed({ step, target }: Change, expected: RawObject, now: RawObject): boolean {
  if (metaOf(expected, 'uid') !== metaOf(now, 'uid')) return false;
  if (target.kind === 'Node') return agreeOn(patchOf(step, expected)?.body, expected, now);
  if (step.action === 'delete') return isDeepStrictEqual(expected.spec, now.spec);
  return isDeepStrictEqual(contentOf(expected), contentOf(now));
}

/** The object to write to. Gives nothing where a deletion has already happened. */
async function readGuarded(source: LiveSource, change: Change, expected?: RawObject): Promise<RawObject | undefined> {
  if (!expected) return undefined;
  const now = await readObject(source, change.target);
  if (change.step.action === 'delete' && (!now || metaOf(now, 'uid') !== metaOf(expected, 'uid'))) return undefined;
  if (!now || !isAsPreviewed(change, expected, now)) throw new Conflict(change.target);
  return now;
}

async function untilGone(source: LiveSource, { target, before = {} }: Change): Promise<void> {
  const grace = number(recordOf(before.spec).terminationGracePeriodSeconds) ?? 0;
  const deadline = Date.now() + (grace + DELETION_SLACK_SECONDS) * 1000;
  while (await readObject(source, target)) {
    if (Date.now() > deadline)
      throw new UserError(t('{0} is still there, so it cannot be created again.', formatRef(target)));
    await sleep(POLL_MS);
  }
}

async function carryOut(access: Access, change: Change, done: Change[]): Promise<void> {
  const { source, writer } = access;
  const { step, target } = change;
  if (step.action === 'create') {
    const after = await writer.send({ verb: 'create', target, body: step.object, command: commandOf(access, step) });
    done.push({ step, target: { ...target, name: refOf(after).name }, after });
    return;
  }
  const earlier = done.filter((it) => formatRef(it.target) === formatRef(target)).at(-1);
  await onLatest(async () => {
    const before = await readGuarded(source, change, earlier?.after ?? change.before);
    if (!before) return;
    const patch = patchOf(step, before);
    if (patch) {
      const after = await writer.send(patchWrite(target, patch, before, commandOf(access, step)));
      done.push({ step, target, before, after });
      return;
    }
    const deletion = { action: 'delete', target } as const;
    await writer.send(deleteWrite(target, before, commandOf(access, deletion))).catch((error: unknown) => {
      if (!isNotFound(error)) throw error;
    });
    done.push({ step: deletion, target, before });
  });
  if (step.action !== 'recreate' || !change.after) return;
  await untilGone(source, change);
  // The manifest may hold passwords in its environment, which do not belong in the log.
  const command = kubectl(source.origin, target.namespace, ['create', '-f', `${target.name}.yaml`]);
  const after = await writer.send({ verb: 'create', target, body: change.after, command });
  done.splice(-1, 1, { ...change, after });
}

/** Makes the changes of a plan, each only if its object is still as it was previewed. */
export async function applyPlan(access: Access, plan: readonly Change[]): Promise<Applied> {
  const done: Change[] = [];
  try {
    // A conflict that can be seen now must not leave the fix half done.
    for (const change of plan) await readGuarded(access.source, change, change.before);
    for (const change of plan) await carryOut(access, change, done);
    return { done };
  } catch (error) {
    const reason = reasonOf(error);
    const steps = done.map(describeChange).join('; ');
    return {
      done,
      failure: steps ? t('The fix stopped halfway. {0} These steps were done: {1}.', reason, steps) : reason,
    };
  }
}
