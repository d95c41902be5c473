import type { Unseen } from '../../cluster/coverage';
import type { Report } from '../report';

/** All that one run of a command has to say. */
export interface Outcome {
  reports: readonly Report[];
  /** Only the cause and the first fix of each report, for a survey of many. */
  compact?: boolean;
  /** Gaps that belong to no one report. */
  unseen?: readonly Unseen[];
  /** What follows the reports: an all-clear, or where to look next. */
  closing?: { text: string; command?: string };
}
