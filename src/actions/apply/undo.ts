import { t } from '@vscode/l10n';
import { isDeepStrictEqual } from 'node:util';
import { formatRef, type Ref } from '../../core/cluster/ref';
import type { RawObject } from '../../core/cluster/source';
import { commandFor } from '../../core/report/command';
import type { WritingStep } from '../../core/report/fix';
import type { LiveSource } from '../../sources/live';
import { reasonOf } from '../../sources/live/errors';
import { Conflict, onLatest } from './guard';
import { agreeOn, contentOf, difference, metaOf, readObject } from './objects';
import type { Change } from './plan';
import type { Access } from './send';
import { whyFinal } from './wording';
import { deleteWrite, patchWrite } from './writes';

/** The step that takes a change back, and the object as the change left it. */
export interface Reversal {
  step: Extract<WritingStep, { action: 'patch' | 'delete' }>;
  target: Ref;
  left: RawObject;
}

/** Last first. A patch restores only the fields that the fix changed, so that later edits to others stay. */
export function reversalsOf(done: readonly Change[]): Reversal[] {
  const reversals = done.flatMap((change): Reversal[] => {
    const { target, before, after: left } = change;
    if (!left || whyFinal(change)) return [];
    if (!before) return [{ step: { action: 'delete', target }, target, left }];
    const body = difference(contentOf(left), contentOf(before));
    if (Object.keys(body).length === 0) return [];
    return [{ step: { action: 'patch', target, patch: { type: 'merge', body } }, target, left }];
  });
  // A node that was cordoned only while the fix ran is as it was.
  const reopened = ({ target }: Reversal): boolean =>
    ['cordon', 'uncordon'].every((action) =>
      done.some(({ step, target: it }) => step.action === action && formatRef(it) === formatRef(target)),
    );
  return reversals.filter((reversal) => !reopened(reversal)).reverse();
}

async function readGuarded(source: LiveSource, { step, target, left }: Reversal): Promise<RawObject | undefined> {
  const now = await readObject(source, target);
  if (!now && step.action === 'delete') return undefined;
  const untouched =
    now &&
    metaOf(now, 'uid') === metaOf(left, 'uid') &&
    (step.action === 'patch'
      ? agreeOn(step.patch.body, contentOf(left), contentOf(now))
      : isDeepStrictEqual(contentOf(left), contentOf(now)));
  if (untouched) return now;
  throw new Conflict(
    target,
    t('{0} has changed since the fix, and undoing would overwrite that, so it was left as it is.', formatRef(target)),
  );
}

/** Takes changes back. Gives those that remain, and why, if it cannot finish. */
export async function undo(
  { source, writer }: Access,
  reversals: readonly Reversal[],
): Promise<{ remaining: Reversal[]; failure?: string }> {
  const remaining = [...reversals];
  try {
    for (const reversal of reversals) await readGuarded(source, reversal);
    for (const reversal of reversals) {
      const { step, target } = reversal;
      const command = commandFor([step], source.origin) ?? '';
      await onLatest(async () => {
        const now = await readGuarded(source, reversal);
        if (!now) return;
        await writer.send(
          step.action === 'patch' ? patchWrite(target, step.patch, now, command) : deleteWrite(target, now, command),
        );
      });
      remaining.shift();
    }
    return { remaining };
  } catch (error) {
    const reason = reasonOf(error);
    const undone = reversals
      .slice(0, -remaining.length)
      .map(({ target }) => formatRef(target))
      .join(', ');
    return {
      remaining,
      failure: undone ? t('The undo stopped halfway. {0} Already undone: {1}.', reason, undone) : reason,
    };
  }
}
