import assert from 'node:assert/strict';
import { refusedPod } from '../cluster/support';
import { causes } from '../support/diagnosis';
import { UUIDS } from '../support/gpu-output';
import { deployment, healthyNode, NODE } from './support';

describe('the GPUs of a real node', () => {
  it('are one short after an Xid, until the power cycle that the fix asks for', async () => {
    const { lab, node, untilOffered, readyPod, diagnose } = await healthyNode();
    node.dropGpu();
    await untilOffered(1);
    await lab.create(deployment('needs-both', { gpus: 2 }));
    await refusedPod(lab, 'needs-both');

    for (const subject of [`node/${NODE}`, 'deployment/needs-both']) {
      const [{ code, title, fixes }] = (await diagnose(subject)).findings;
      assert.equal(code, 'hardware/xid');
      assert.match(title, new RegExp(`${UUIDS[1]} reported Xid 79`));
      assert.match(JSON.stringify(fixes), /power-cycle/);
    }

    await node.reboot();
    await readyPod('needs-both');
    assert.deepEqual(causes(await diagnose(`node/${NODE}`)), []);
  });

  it('come too late for a pod after a reboot, which leaves a dead pod to delete', async () => {
    const { lab, node, podOf, readyPod, diagnose, survey } = await healthyNode();
    await lab.create(deployment('server'));
    const { name } = (await readyPod('server')).metadata;
    await node.reboot();

    await podOf('server', ({ status }) => status.reason === 'UnexpectedAdmissionError');
    const successor = await readyPod('server', ({ metadata }) => metadata.name !== name);
    const [{ code, severity, title, explanation, fixes }] = (await diagnose(`pod/${name}`)).findings;
    assert.deepEqual([code, severity], ['admission/no-healthy-devices', 'warning']);
    assert.match(title, /After gpu-a rebooted/);
    assert.ok(explanation.includes(successor.metadata.name));

    await lab.sh(fixes[0].command);
    assert.equal(await lab.kubectl(['get', 'pods', '-o', 'name']), `pod/${successor.metadata.name}\n`);
    assert.deepEqual((await survey()).flatMap(causes), []);
  });
});
