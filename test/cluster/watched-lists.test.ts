import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { writeToEtcd } from '../lab/etcd';
import { node } from '../support/objects';
import { useRelay } from './live-faults-support';

const RANGES = '/api/v1/namespaces/default/limitranges';
const [LISTS, WATCHES] = [/limitranges\?limit=500$/, /limitranges\?watch/];

const range = (name) => ({
  apiVersion: 'v1',
  kind: 'LimitRange',
  metadata: { name, namespace: 'default', uid: name },
  spec: { limits: [] },
});

describe('a watching source', function () {
  this.timeout(60_000);
  let lab, relay, direct;
  const { open } = useRelay((parts) => ({ lab, relay, direct } = parts));

  before(() =>
    writeToEtcd(
      lab.etcd,
      Array.from({ length: 510 }, (_, i) => range(`r${i}`)),
    ),
  );
  after(() => lab.reset());

  async function seesChanges(source, added, removed) {
    await lab.request('POST', RANGES, range(added));
    await lab.request('DELETE', `${RANGES}/${removed}`);
    const fresh = await (await open({ cluster: direct })).list('LimitRange');
    assert.ok(fresh.items.some(({ metadata }) => metadata.name === added));
    await lab.waitFor('a fresh list', async () => isDeepStrictEqual(await source.list('LimitRange'), fresh));
  }

  it('reads a long list once and follows it, and reads it again after a break', async () => {
    const source = await open({ watch: true });
    await source.list('LimitRange');
    await seesChanges(source, 'a', 'r1');
    assert.deepEqual([relay.count(LISTS), relay.count(WATCHES)], [1, 1]);
    relay.cut();
    await seesChanges(source, 'b', 'r2');
    assert.equal(relay.count(LISTS), 2);
  });

  it('goes on listing for a user who may not watch, and asks to watch only once', async () => {
    relay.answerAll(WATCHES, 403, JSON.stringify({ kind: 'Status', code: 403, reason: 'Forbidden', message: 'no' }));
    const source = await open({ watch: true });
    await source.list('LimitRange');
    await seesChanges(source, 'c', 'r3');
    assert.deepEqual([relay.count(LISTS), relay.count(WATCHES)], [2, 1]);
  });

  it('keeps a node as the same value through a heartbeat, but not through a change', async () => {
    const [made] = await lab.create(node('beating'));
    const { cluster } = await open({ watch: true });
    const held = cluster.node('beating');
    const conditions = made.status.conditions.map((it) => ({ ...it, lastHeartbeatTime: '2030-01-01T00:00:00Z' }));
    const { metadata } = await lab.request('PATCH', '/api/v1/nodes/beating/status', { status: { conditions } });
    const version = () => cluster.node('beating').metadata.resourceVersion;
    await lab.waitFor('the heartbeat', () => version() === metadata.resourceVersion);
    assert.equal(cluster.node('beating'), held);
    await lab.request('PATCH', '/api/v1/nodes/beating', { spec: { unschedulable: true } });
    await lab.waitFor('the cordon', () => cluster.node('beating').spec.unschedulable);
    assert.equal(held.spec.unschedulable, undefined);
  });
});
