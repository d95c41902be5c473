import { setImmediate as nextTurn } from 'node:timers/promises';
import { isRecord, object, text, type Shape } from '../../core/cluster/shape';
import { parseJson, type Api } from './api';
import { ApiError, hasStatus } from './errors';

const PAGE_SIZE = 500;
const MAX_RESTARTS = 2;

/** The server puts the metadata of a built-in kind's list before the items. */
const EARLY_TOKEN = /^\{"kind":"\w+","apiVersion":"[^"]+","metadata":\{[^{}]*"continue":"([\w=-]+)"/;
const listMetadata = object({ continue: text, resourceVersion: text });

export interface ListRequest<T> {
  path: string;
  shape: Shape<T>;
  fieldSelector?: string;
}

async function readPages<T>(
  api: Api,
  { path, shape, fieldSelector }: ListRequest<T>,
  onPage?: (items: readonly T[]) => void,
): Promise<{ items: T[]; resourceVersion?: string }> {
  const ask = (token?: string): Promise<Buffer> => {
    const answer = api.bytes({ path, query: { limit: PAGE_SIZE, continue: token, fieldSelector } });
    // It can fail before it is awaited.
    answer.catch(() => undefined);
    return answer;
  };
  const items: T[] = [];
  for (let answer = ask(); ;) {
    const bytes = await answer;
    // The server prepares the next page while we parse this one.
    const token = EARLY_TOKEN.exec(bytes.toString('latin1', 0, 2048))?.[1];
    const next = token === undefined ? undefined : ask(token);
    await nextTurn();
    const page = parseJson(bytes);
    if (!isRecord(page) || !(page.items === null || Array.isArray(page.items))) throw new ApiError(api.server, 200);
    await nextTurn();
    const shaped = (page.items ?? []).map((item) => shape(item)).filter((item) => item !== undefined);
    for (const item of shaped) items.push(item);
    onPage?.(shaped);
    const metadata = listMetadata(page.metadata);
    if (!metadata?.continue) return { items, resourceVersion: metadata?.resourceVersion };
    answer = next ?? ask(metadata.continue);
  }
}

/** One consistent list, cut down to its shape page by page. It starts over when a page's token has expired. */
export async function listAll<T>(...request: Parameters<typeof readPages<T>>): ReturnType<typeof readPages<T>> {
  for (let restarts = 0; ; restarts++) {
    try {
      return await readPages(...request);
    } catch (error) {
      if (!hasStatus(error, 410) || restarts === MAX_RESTARTS) throw error;
    }
  }
}
