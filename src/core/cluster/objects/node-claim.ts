import { list, object, or, text } from '../shape';
import { condition, metadata } from './meta';

/** Karpenter's order for one node. */
export const nodeClaim = object(
  {},
  { metadata, status: or(object({ nodeName: text, conditions: list(condition) }), {}) },
);
