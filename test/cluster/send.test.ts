import assert from 'node:assert/strict';
import { sendSurely, UnknownOutcome } from '../../src/actions/apply/send';
import { writerFor } from '../../src/sources/live/writer';
import { node } from '../support/objects';
import { useRelay } from './live-faults-support';
import { injectFault } from './write-faults';

describe('a write whose answer does not come', () => {
  let lab, relay;
  let serial = 0;
  const { open } = useRelay((given) => ({ lab, relay } = given));

  async function cordon(inject) {
    const name = `n-${++serial}`;
    await lab.create(node(name));
    const source = await open();
    const sent = [];
    const access = { source, writer: writerFor(source, (line) => line === 'cordon' && sent.push(line)) };
    const body = { spec: { unschedulable: true } };
    inject();
    const write = { verb: 'patch', target: { kind: 'Node', name }, body, command: 'cordon' };
    const result = await sendSurely(access, write, (now) => now.spec.unschedulable).catch((error) => error);
    return { result, sends: sent.length, spec: (await lab.request('GET', `/api/v1/nodes/${name}`)).spec };
  }

  for (const [fault, expected] of Object.entries({ 'lost answer': 1, 'lost request': 2, failure: 2 })) {
    it(`is finished after a ${fault}`, async () => {
      const { result, sends, spec } = await cordon(() => injectFault(relay, fault));
      assert.deepEqual([result.spec, spec, sends], [{ unschedulable: true }, { unschedulable: true }, expected]);
    });
  }

  it('is not repeated after a refusal', async () => {
    const { result, sends, spec } = await cordon(() => injectFault(relay, 'refusal'));
    assert.deepEqual([result.status, sends, spec], [403, 1, {}]);
  });

  it('is called unknown, with a way to find out, while the server stays away', async () => {
    const { result } = await cordon(() => injectFault(relay, 'lost answer', { times: Infinity, counts: () => true }));
    assert.ok(result instanceof UnknownOutcome);
    assert.match(result.message, /may or may not have been changed.* describe node\/n-/);
  });
});
