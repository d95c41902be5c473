import { t } from '@vscode/l10n';
import type { Doubt } from '../blocker';
import type { Filter } from './filter';

export const dynamicResources: Filter = ({ spec }) => {
  if (!spec.resourceClaims?.length) return undefined;
  const doubt: Doubt = {
    filter: 'DynamicResources',
    why: t('Only the scheduler can tell where the resource claims of this pod can be allocated.'),
  };
  return (_, { doubts }) => {
    doubts.push(doubt);
  };
};
