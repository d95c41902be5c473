import type { Coverage } from '../../core/cluster/coverage';
import { lackOf } from '../../core/diagnosis/ask-admin';
import { describeList } from '../answers';
import { nameOf, type Resource } from '../resource';
import { isForbidden, reasonOf } from './errors';

/** Why a request failed: the permission that it needs, or what went wrong. */
export function whyUnseen(error: unknown, verb: 'get' | 'list', resource: string, namespace?: string): string {
  return isForbidden(error) ? lackOf(verb, resource, namespace) : reasonOf(error);
}

export function failedList(error: unknown, resource: Resource, namespace?: string): Coverage {
  const why = whyUnseen(error, 'list', nameOf(resource), resource.namespaced ? namespace : undefined);
  return { seen: 'none', unseen: { what: describeList(resource, namespace), why } };
}
