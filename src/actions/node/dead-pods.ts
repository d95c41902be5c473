import type { Pod } from '../../core/cluster/objects/pod';
import { podRef } from '../../core/cluster/ref';
import type { Source } from '../../core/cluster/source';
import { disposalOf, isDead, leftByReboot, type Disposal } from '../../core/diagnosis/admitted/leftover';
import { openCase } from '../../core/diagnosis/check';
import { Inquiry } from '../../core/diagnosis/inquiry';
import { commandFor } from '../../core/report/command';
import { hasStatus, isNotFound, reasonOf } from '../../sources/live/errors';
import type { Writer } from '../../sources/live/writer';

export interface DeadPod extends Disposal {
  pod: Pod;
}

/** Those of the pods that a reboot left dead. */
export async function findDeadPods(source: Source, pods: Iterable<Pod>): Promise<DeadPod[]> {
  const inquiry = new Inquiry(source, { sweep: true });
  const dead: DeadPod[] = [];
  for (const pod of [...pods].filter(isDead)) {
    const subject = await openCase({ inquiry, unseen: [] }, pod);
    if (await leftByReboot(subject)) dead.push({ pod, ...(await disposalOf(subject)) });
  }
  return dead;
}

export interface CleanUp {
  deleted: number;
  /** Why it stopped before the last pod. */
  failure?: string;
}

/** Judges the pods again first: a replacement may have died while the user was reading the list. */
export async function deleteDeadPods(
  { source, writer }: { source: Source; writer: Writer },
  chosen: readonly Pod[],
  signal?: AbortSignal,
): Promise<CleanUp> {
  let deleted = 0;
  for (const { pod, replacement } of await findDeadPods(source, chosen)) {
    if (!replacement || signal?.aborted) continue;
    const target = podRef(pod);
    const command = commandFor([{ action: 'delete', target }], source.origin) ?? '';
    try {
      await writer.send({ verb: 'delete', target, body: { preconditions: { uid: pod.metadata.uid } }, command });
      deleted++;
    } catch (error) {
      // It has gone, or another pod has its name now.
      if (!isNotFound(error) && !hasStatus(error, 409)) return { deleted, failure: reasonOf(error) };
    }
  }
  return { deleted };
}
