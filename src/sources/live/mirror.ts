import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Metadata } from '../../core/cluster/objects/meta';
import { qualifiedName } from '../../core/cluster/ref';
import { isRecord, number, text, type Shape } from '../../core/cluster/shape';
import { parseJson, type Api } from './api';
import { ApiError, hasStatus } from './errors';
import { listAll } from './pages';

/** The server ends each watch after this time, so a longer silence shows a dead connection. */
const WATCH_SECONDS = 60;
const GRACE_SECONDS = 15;
const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;
/** A watch that lasted this long was healthy, and the backoff starts over. */
const STEADY_MS = 10_000;

/** The place in the cluster model that a mirror fills. */
export interface Collection<T> {
  path: string;
  shape: Shape<T>;
  all(): Iterable<T>;
  find(metadata: Metadata): T | undefined;
  set(item: T): void;
  remove(metadata: Metadata): void;
}

export type Health = { state: 'current' } | { state: 'stale'; since: number; why: string };

/** Keeps one collection equal to a list on the server. */
export class Mirror<T extends { metadata: Metadata }> {
  health: Health = { state: 'current' };

  private resourceVersion?: string;

  constructor(
    private readonly api: Api,
    private readonly collection: Collection<T>,
    private readonly onChange: () => void,
  ) {}

  async load(onPage?: (size: number) => void): Promise<void> {
    const { collection } = this;
    const { items, resourceVersion } = await listAll(this.api, collection, (page) => {
      for (const item of page) this.update(item);
      onPage?.(page.length);
    });
    const held = [...collection.all()];
    if (held.length > items.length) {
      const listed = new Set(items.map(({ metadata }) => qualifiedName(metadata)));
      for (const { metadata } of held) if (!listed.has(qualifiedName(metadata))) collection.remove(metadata);
    }
    this.resourceVersion = resourceVersion;
    this.onChange();
  }

  /** Watches from the last list until the API is closed. It never fails: a break shows in `health`. */
  async follow(): Promise<void> {
    const { closed } = this.api;
    const isClosed = (): boolean => closed.aborted;
    let mustList = false;
    for (let backoff = 0; !isClosed();) {
      let started: number | undefined;
      try {
        if (mustList) await this.load();
        mustList = false;
        started = Date.now();
        await this.watch();
      } catch (error) {
        mustList = true;
        if (!isClosed() && !hasStatus(error, 410)) this.markStale(error);
      }
      const steady = started !== undefined && Date.now() - started > STEADY_MS;
      backoff = steady ? 0 : Math.min(backoff * 2 || FIRST_BACKOFF_MS, MAX_BACKOFF_MS);
      await sleep(backoff * (0.5 + Math.random() / 2), undefined, { signal: closed }).catch(() => undefined);
    }
  }

  private async watch(): Promise<void> {
    const { resourceVersion } = this;
    const body = await this.api.open({
      path: this.collection.path,
      query: { watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds: WATCH_SECONDS },
      timeoutMs: (WATCH_SECONDS + GRACE_SECONDS) * 1000,
    });
    if (this.health.state === 'stale') {
      this.health = { state: 'current' };
      this.onChange();
    }
    const decoder = new StringDecoder();
    let rest = '';
    for await (const chunk of body) {
      const lines = (rest + decoder.write(chunk)).split('\n');
      rest = lines.pop() ?? '';
      const changes = lines.filter((line) => line.trim() && this.apply(parseJson(line)));
      if (changes.length > 0) this.onChange();
    }
    if (rest.trim()) throw new ApiError(this.api.server, 200);
  }

  /** Returns whether the event changed an object. */
  private apply(event: unknown): boolean {
    if (!isRecord(event) || !isRecord(event.object)) throw new ApiError(this.api.server, 200);
    const { type, object } = event;
    if (type === 'ERROR') throw new ApiError(this.api.server, number(object.code) ?? 500, object);
    if (isRecord(object.metadata)) this.resourceVersion = text(object.metadata.resourceVersion);
    const item = type === 'BOOKMARK' ? undefined : this.collection.shape(object);
    if (!item) return false;
    if (type === 'DELETED') this.collection.remove(item.metadata);
    else this.update(item);
    return true;
  }

  /** An object that has not changed stays the same value, so that what was worked out from it is kept. */
  private update(item: T): void {
    const { uid, resourceVersion } = item.metadata;
    const held = this.collection.find(item.metadata)?.metadata;
    if (!resourceVersion || held?.resourceVersion !== resourceVersion || held.uid !== uid) this.collection.set(item);
  }

  private markStale(error: unknown): void {
    const since = this.health.state === 'stale' ? this.health.since : Date.now();
    this.health = { state: 'stale', since, why: error instanceof Error ? error.message : String(error) };
    this.onChange();
  }
}
