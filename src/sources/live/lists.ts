import { SEEN_ALL } from '../../core/cluster/coverage';
import { KINDS, type KindInfo } from '../../core/cluster/kinds';
import type { Event } from '../../core/cluster/objects/event';
import type { Ref } from '../../core/cluster/ref';
import type { Listing } from '../../core/cluster/source';
import { eventsAbout } from '../answers';
import { nameOf } from '../resource';
import { failedList } from './access';
import type { Api } from './api';
import { isNotFound } from './errors';
import { listAll } from './pages';
import { isPathSafe, resourcePath } from './paths';
import { Recent } from './recent';

const KEEP_MS = 2000;
/** The server reads all of a namespace's events for each selector, so past this many we ask for them all once. */
const MAX_EVENT_SELECTORS = 10;

export function escapeField(value: string): string {
  return value.replace(/[\\,=]/g, '\\$&');
}

/** The lists that are asked for when a check needs them. */
export class Lists {
  private readonly recent = new Recent<Listing<unknown>>(KEEP_MS);

  constructor(private readonly api: Api) {}

  list<T>(kind: KindInfo<T>, inNamespace?: string, fieldSelector?: string): Promise<Listing<T>> {
    const namespace = kind.namespaced ? inNamespace : undefined;
    const key = `${nameOf(kind)}/${namespace ?? ''}/${fieldSelector ?? ''}`;
    return this.recent.get(key, () => this.ask(kind, namespace, fieldSelector)) as Promise<Listing<T>>;
  }

  async events(about: Ref & { uid?: string }): Promise<Listing<Event>> {
    // The events of an object without a namespace are kept in `default`.
    const namespace = about.namespace ?? 'default';
    const prefix = `${nameOf(KINDS.Event)}/${namespace}/`;
    const asked = [...this.recent.keys()].filter((key) => key.startsWith(prefix));
    const askForAll = asked.includes(prefix) || asked.length >= MAX_EVENT_SELECTORS;
    const selector = `involvedObject.kind=${escapeField(about.kind)},involvedObject.name=${escapeField(about.name)}`;
    const listing = await this.list(KINDS.Event, namespace, askForAll ? undefined : selector);
    return { ...listing, items: eventsAbout(listing.items, about) };
  }

  private async ask<T>(kind: KindInfo<T>, namespace?: string, fieldSelector?: string): Promise<Listing<T>> {
    for (const version of namespace === undefined || isPathSafe(namespace) ? kind.versions : []) {
      try {
        const path = resourcePath(kind, version, namespace);
        const { items } = await listAll(this.api, { path, shape: kind.shape, fieldSelector });
        return { ...SEEN_ALL, items };
      } catch (error) {
        if (!isNotFound(error)) return { ...failedList(error, kind, namespace), items: [] };
      }
    }
    return { ...SEEN_ALL, items: [] };
  }
}
