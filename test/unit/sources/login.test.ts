import assert from 'node:assert/strict';
import { Login } from '../../../src/sources/live/login';

/** Works out what would be sent. It makes no request. */
const grantFor = (server, user, cluster = {}) =>
  new Login({ name: 'test', server, cluster, user }, new AbortController().signal).current();

describe('a login', () => {
  it('sends a token over TLS, but not over a network in the clear', async () => {
    assert.equal((await grantFor('https://example.test', { token: 't' })).headers.Authorization, 'Bearer t');
    assert.equal((await grantFor('http://example.test', { token: 't' })).headers.Authorization, undefined);
  });

  it("keeps the cluster's TLS settings when the context has no user", async () => {
    const cluster = { 'tls-server-name': 'api', 'certificate-authority-data': btoa('authority') };
    const { options } = await grantFor('https://example.test', {}, cluster);
    assert.deepEqual([options.servername, String(options.ca)], ['api', 'authority']);
  });
});
