import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';

const PAGE_SIZE = 500;

/** Reads the lists of nodes and pods page by page and throws them away. `podQuery` goes with the first page. */
export async function measureTransfer({ kubeconfig }, podQuery = '') {
  const { clusters, users } = JSON.parse(fs.readFileSync(kubeconfig, 'utf8'));
  const { server, 'certificate-authority-data': authority } = clusters[0].cluster;
  const options = { ca: Buffer.from(authority, 'base64'), headers: { authorization: `Bearer ${users[0].user.token}` } };
  let bytes = 0;

  async function drain(resource, query = '') {
    const url = `${server}/api/v1/${resource}?limit=${PAGE_SIZE}&${query}`;
    const [response] = await once(https.get(url, options), 'response');
    if (response.statusCode !== 200) throw new Error(`The list of ${resource} ended with ${response.statusCode}.`);
    let head = '';
    for await (const chunk of response) {
      bytes += chunk.length;
      if (head.length < 1024) head += chunk.toString('latin1', 0, 1024);
    }
    const next = /"continue":"([^"]+)"/.exec(head)?.[1];
    if (next) await drain(resource, `continue=${next}`);
  }

  const start = performance.now();
  await Promise.all([drain('nodes'), drain('pods', podQuery)]);
  return { seconds: (performance.now() - start) / 1000, bytes };
}
