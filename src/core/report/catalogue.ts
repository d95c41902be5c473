import { t } from '@vscode/l10n';
import type { Stage } from './stages';

export interface CodeInfo {
  /** Where a pod with this cause is stuck. */
  stage?: Stage;
  /** A few words, for rows and lists. */
  name: () => string;
}

const at = (stage: Stage | undefined, name: () => string): CodeInfo => ({ stage, name });

/** Every finding code. Codes are public and keep their meaning for good. */
export const CATALOGUE = {
  'scheduling/untolerated-taint': at('scheduled', () => t('Untolerated taint')),
  'scheduling/node-selector': at('scheduled', () => t('Node selector does not match')),
  'scheduling/pod-affinity': at('scheduled', () => t('Pod affinity cannot be met')),
  'scheduling/topology-spread': at('scheduled', () => t('Spread constraint cannot be met')),
  'scheduling/insufficient-resource': at('scheduled', () => t('Not enough free room')),
  'scheduling/request-too-large': at('scheduled', () => t('Request larger than any node')),
  'scheduling/node-cordoned': at('scheduled', () => t('Node is cordoned')),
  'scheduling/node-not-ready': at('scheduled', () => t('Node is not ready')),
  'scheduling/host-port': at('scheduled', () => t('Host port is taken')),
  'scheduling/volume': at('scheduled', () => t('Volume is not available')),
  'scheduling/fits-now': at('scheduled', () => t('Fits now, not yet placed')),
  'scheduling/undetermined': at('scheduled', () => t('Not placed, cause not visible')),
  'gpu/all-in-use': at('scheduled', () => t('GPUs are all in use')),
  'gpu/fragmented': at('scheduled', () => t('Free GPUs are scattered')),
  'gpu/request-too-large': at('scheduled', () => t('More GPUs than any node has')),
  'gpu/wrong-resource-name': at('scheduled', () => t('GPUs have another resource name')),
  'gpu/unhealthy-devices': at('scheduled', () => t('Unhealthy GPUs')),
  'gpu/not-advertised': at('scheduled', () => t('No GPU is advertised')),
} satisfies Record<string, CodeInfo>;

export type Code = keyof typeof CATALOGUE;
