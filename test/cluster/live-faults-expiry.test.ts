import assert from 'node:assert/strict';
import path from 'node:path';
import { connect } from '../../src/sources/live';
import { startLab } from '../lab';
import { node } from '../support/objects';
import { kubeconfigOf, modelOf, useFolders } from '../unit/sources/support';
import { waiting } from './live-faults-support';
import { startRelay } from './relay';

const PODS = '/api/v1/namespaces/default/pods';

// Pods are served straight from etcd here, so that a compaction takes effect at once.
describe('a live source whose history the server has dropped', function () {
  this.timeout(120_000);
  const folder = useFolders();
  let lab, relay, source;

  before(async () => {
    const stored = Array.from({ length: 510 }, (_, i) => waiting(`p${i}`));
    for (const { metadata } of stored) Object.assign(metadata, { namespace: 'default', uid: metadata.name });
    lab = await startLab({
      controllers: false,
      scheduler: false,
      stored,
      apiServerArgs: ['--watch-cache-sizes=pods#0'],
    });
  });
  beforeEach(async () => (relay = await startRelay(lab)));
  afterEach(() => [source?.close(), relay.stop()]);
  after(() => lab?.stop());

  async function open(options) {
    const config = kubeconfigOf({ server: relay.server }, { token: lab.token });
    source = await connect({ kubeconfig: path.join(folder({ config }), 'config'), ...options });
  }

  async function replaceAndCompact(old, name) {
    await lab.request('DELETE', `${PODS}/${old}?gracePeriodSeconds=0`);
    const [{ metadata }] = await lab.create(waiting(name));
    const body = JSON.stringify({ revision: metadata.resourceVersion });
    assert.ok((await fetch(`${lab.etcd}/v3/kv/compaction`, { method: 'POST', body })).ok);
  }

  const compactBefore = (pattern, old, name) =>
    relay.once(pattern, (request, response) => replaceAndCompact(old, name).then(() => relay.pass(request, response)));

  async function assertFresh() {
    const fresh = await connect({ kubeconfig: lab.kubeconfig, watch: false });
    fresh.close();
    assert.deepEqual(modelOf(source), modelOf(fresh));
  }

  it('starts a list over, and drops what its first page held', async () => {
    compactBefore(/continue=/, 'p0', 'a-late');
    await open({ watch: false });
    assert.equal(relay.count(/pods/), 4);
    await assertFresh();
  });

  it('says that its watch has expired, and lists again', async () => {
    compactBefore(/pods.*watch=/, 'p1', 'missed');
    await open({ watch: true });
    let why;
    source.onDidChange(() => (why ??= source.health().why));
    await lab.waitFor('recovery', () => why && source.health().state === 'current');
    assert.match(why, /changes were missed/);
    await assertFresh();
  });

  it('goes on from a bookmark, which changes nothing else', async () => {
    await lab.create(node('quiet'));
    // The server sends a bookmark shortly before a watch ends, if there was a change that the watch did not select.
    relay.fault = (request) => {
      if (/nodes.*watch=/.test(request.url)) request.url += '&fieldSelector=metadata.name=quiet';
    };
    await open({ watch: true, timeoutMs: 4000 });
    const [before] = source.cluster.nodes();
    let changes = 0;
    source.onDidChange(() => changes++);
    const [{ metadata }] = await lab.create(node('unselected'));
    const isPast = (url) => Number(/nodes.*resourceVersion=(\d+)/.exec(url)?.[1]) >= Number(metadata.resourceVersion);
    let touches = 0;
    await lab.waitFor('a watch from the bookmark', async () => {
      await lab.request('PATCH', '/api/v1/nodes/unselected', { metadata: { labels: { touch: String(touches++) } } });
      return relay.requests.some(isPast);
    });
    assert.deepEqual([changes, relay.count(/nodes\?limit/), source.cluster.nodes()], [0, 1, [before]]);
  });
});
