import { t } from '@vscode/l10n';
import { formatRef, nodeRef } from '../../cluster/ref';
import type { Evidence, Finding } from '../../report/report';
import { someOf } from '../../report/words';
import type { Blocker, BlockerOf, FilterName } from '../../scheduling/blocker';
import { describeBlocker } from '../../scheduling/describe';
import type { PodCase } from '../inquiry';
import type { Obstacle } from './obstacles';
import type { Candidate, Placement } from './placement';
import type { Remedy } from './remedy';

/** An unscheduled pod, and the node whose obstacles are being explained. */
export interface Scene extends PodCase {
  placement: Placement;
  nearest: Candidate;
}

/** A finding whose remedies, best first, have not yet been tried on the model. */
export interface Cause extends Omit<Finding, 'fixes' | 'confidence'> {
  /** `certain` unless given. */
  confidence?: Finding['confidence'];
  remedies: Remedy[];
}

export type Explainer = (obstacle: Obstacle, scene: Scene) => Cause | Promise<Cause>;

export function blockersOf<F extends FilterName>(obstacle: Obstacle, ...filters: F[]): BlockerOf<F>[] {
  return obstacle.blockers.filter((blocker): blocker is BlockerOf<F> => filters.some((it) => it === blocker.filter));
}

/** The nodes that the pod is meant for and that have a blocker that passes the test, by name. */
export function nodesWith({ placement, nearest }: Scene, test: (blocker: Blocker) => boolean): string {
  const others = placement.meant.filter((other) => other !== nearest && other.blockers.some(test));
  return someOf([nearest, ...others].map(({ node }) => node.metadata.name));
}

export function blockerEvidence({ placement }: Scene, { node }: Candidate, blocker: Blocker): Evidence {
  return {
    source: t('{0}, against the pod', formatRef(nodeRef(node))),
    text: describeBlocker(blocker, node, placement.context.cluster),
  };
}

export function obstacleEvidence(obstacle: Obstacle, scene: Scene): Evidence[] {
  return obstacle.blockers.map((blocker) => blockerEvidence(scene, scene.nearest, blocker));
}
