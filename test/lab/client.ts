import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

/** Polls until `predicate` gives something truthy, and resolves to that. An error it throws ends the wait. */
export async function waitFor(description: string, predicate, timeout = 60_000) {
  const deadline = Date.now() + timeout;
  for (;;) {
    const value = await predicate();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up after ${timeout} ms of waiting for: ${description}`);
    await sleep(100);
  }
}

/** For `.catch`: swallows the API's refusals with these HTTP statuses, and nothing else. */
export const ignore =
  (...statuses: number[]) =>
  (error) => {
    if (!statuses.includes(error.status)) throw error;
  };

/** A client for the lab that wrote this kubeconfig. It also works from another process, such as an extension host. */
export function labClient(kubeconfig: string) {
  const { clusters, users } = JSON.parse(fs.readFileSync(kubeconfig, 'utf8'));
  const { server, 'certificate-authority-data': authority } = clusters[0].cluster;
  const { token } = users[0].user;
  const ca = Buffer.from(authority, 'base64').toString();
  const agent = new https.Agent({ ca, keepAlive: true, maxSockets: 16 });
  const resources = new Map();

  /** Resolves to the parsed answer. A refusal rejects with an error that has `status`. PATCH merges by default. */
  async function request(method: string, path: string, body?, contentType?: string) {
    const payload = typeof body === 'object' ? JSON.stringify(body) : (body ?? '');
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json'),
      'content-length': Buffer.byteLength(payload),
    };
    const [response] = await once(
      https.request(server + path, { method, headers, agent, ca }).end(payload),
      'response',
    );
    const raw = await text(response);
    const answer = response.headers['content-type']?.includes('json') ? JSON.parse(raw) : raw;
    if (response.statusCode < 300) return answer;
    const message = `${method} ${path}: ${response.statusCode} ${answer.message ?? raw}`;
    throw Object.assign(new Error(message), { status: response.statusCode });
  }

  async function collectionOf({ apiVersion, kind, metadata: { namespace = 'default' } }) {
    const base = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
    const key = `${base}/${kind}`;
    // A custom kind is served only a moment after its definition was created.
    const discover = async () =>
      (await request('GET', base).catch(ignore(404)))?.resources.find(
        (resource) => resource.kind === kind && !resource.name.includes('/'),
      );
    if (!resources.has(key)) resources.set(key, await waitFor(`the API to serve ${key}`, discover, 10_000));
    const { name, namespaced } = resources.get(key);
    if (!namespaced) return `${base}/${name}`;
    await request('POST', '/api/v1/namespaces', { metadata: { name: namespace } }).catch(ignore(409));
    return `${base}/namespaces/${namespace}/${name}`;
  }

  async function createOne(object) {
    const collection = await collectionOf(object);
    // Namespaces outlive `reset`, so creating one again updates it.
    const created =
      (await request('POST', collection, object).catch(object.kind === 'Namespace' ? ignore(409) : ignore())) ??
      (await request('PATCH', `${collection}/${object.metadata.name}`, object));
    const status = { ...created.status, ...object.status };
    // The API server drops the status of a new object, except a node's.
    if (object.kind === 'Node' || isDeepStrictEqual(status, created.status ?? {})) return created;
    const patch = [{ op: 'add', path: '/status', value: status }];
    return request('PATCH', `${collection}/${created.metadata.name}/status`, patch, 'application/json-patch+json');
  }

  /** Creates objects of any kind in order, with their namespaces and given status. Resolves to them as stored. */
  async function create(...objects) {
    const created = [];
    for (const object of objects.flat()) created.push(await createOne(object));
    return created;
  }

  return { server, ca, token, request, create, waitFor };
}
