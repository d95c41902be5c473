import { t } from '@vscode/l10n';
import type { Coverage } from '../../core/cluster/coverage';
import { describeList } from '../answers';
import { nameOf, type Resource } from '../resource';
import { isForbidden, reasonOf } from './errors';

/** Why a request failed: the permission that it needs, or what went wrong. */
export function whyUnseen(error: unknown, verb: 'get' | 'list', resource: string, namespace?: string): string {
  if (!isForbidden(error)) return reasonOf(error);
  return namespace === undefined
    ? t('You lack the permission "{0} {1}" for the whole cluster. An administrator can grant it.', verb, resource)
    : t(
        'You lack the permission "{0} {1}" in namespace {2}. An administrator can grant it.',
        verb,
        resource,
        namespace,
      );
}

export function failedList(error: unknown, resource: Resource, namespace?: string): Coverage {
  const why = whyUnseen(error, 'list', nameOf(resource), resource.namespaced ? namespace : undefined);
  return { seen: 'none', unseen: { what: describeList(resource, namespace), why } };
}
