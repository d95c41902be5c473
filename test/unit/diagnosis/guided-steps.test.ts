import assert from 'node:assert/strict';
import { event, reportOn } from '../../support/diagnosis';
import { exited, gpuNode, gpuPod, logsOf, looping, running } from './bound-pods';

const owner = 'ReplicaSet/web';
const tools = ({ findings }) =>
  findings[0].fixes.flatMap(({ tool }) => (tool ? `${tool.name} ${tool.subject.name}` : []));

describe('the guided steps of a report', () => {
  it('lead from a suspect node to its software where that differs, and else to the card', async () => {
    const suspect = (versions) =>
      reportOn(
        [
          gpuNode('a', versions),
          gpuNode('b'),
          gpuPod('p', looping(), { owner }),
          gpuPod('q', running(), { owner, on: 'b' }),
        ],
        { logs: logsOf({ p: 'RuntimeError: CUDA error: unspecified launch failure' }) },
      );
    const tests = ['readKernelLog a', 'reproducePod p', 'burnTest a'];
    assert.deepEqual(tools(await suspect({})), ['cordonNode a', ...tests, 'stabiliseGpu a']);
    assert.deepEqual(tools(await suspect({ driver: '535.1' })), ['cordonNode a', 'compareNodes a', ...tests]);
  });

  const failed = (reason, message) => ({ phase: 'Failed', reason, message });
  const shutdown = failed('Terminated', 'Pod was terminated in response to imminent node shutdown.');
  const lost = exited({ exitCode: 137, reason: 'ContainerStatusUnknown' });
  const refused = failed('NodeAffinity', 'Pod was rejected: Predicate NodeAffinity failed');
  const reboot = (day) => event('Node/a', 'Rebooted', 'rebooted', { lastTimestamp: `2025-01-0${day}T00:00:00Z` });
  const next = (status) => gpuPod('next', status, { owner, metadata: { creationTimestamp: '2025-01-04T00:00:00Z' } });
  const CASES = [
    ['stopped by a shutdown', shutdown, [next(running())], true],
    ['whose containers were lost', lost, [next(running())], true],
    ['refused at a reboot', refused, [next(running()), reboot(3)], true],
    ['refused long after a reboot', refused, [next(running()), reboot(1)], false],
    ['evicted for memory', { ...lost, ...failed('Evicted', 'low on resource: memory') }, [next(running())], false],
    ['whose replacement crashes', shutdown, [next(looping())], false],
  ];
  for (const [what, status, more, offered] of CASES) {
    it(`${offered ? 'offer' : 'do not offer'} the clean-up for a pod ${what}`, async () => {
      const dead = gpuPod('p', status, { owner, metadata: { creationTimestamp: '2025-01-02T00:00:00Z' } });
      assert.deepEqual(tools(await reportOn([gpuNode('a'), dead, more])), offered ? ['cleanUpDeadPods a'] : []);
    });
  }
});
