import assert from 'node:assert/strict';
import { causes } from '../support/diagnosis';
import { deployment, healthyNode, NODE } from './support';

describe('the container runtime of a real node', () => {
  it('lacks the handler, and starts the same pod once it has been added', async () => {
    const { lab, node, untilEvent, readyPod, diagnose } = await healthyNode();
    await node.setHandler(false);
    let event, report;
    try {
      await lab.create(deployment('sandboxed'));
      event = await untilEvent('sandboxed', 'FailedCreatePodSandBox');
      report = await diagnose('deployment/sandboxed');
    } finally {
      await node.setHandler(true);
    }
    const [{ code, title, evidence, fixes }] = report.findings;
    assert.equal(code, 'runtime/handler-missing');
    assert.match(title, /no handler named nvidia/);
    assert.match(evidence[0].text, /no runtime for "nvidia" is configured/);
    // These two do on a host what setHandler has done here.
    const { script } = fixes[0].steps.find((step) => step.node === NODE);
    assert.match(script, /nvidia-ctk runtime configure --runtime=containerd[^]*systemctl restart containerd/);

    assert.equal((await readyPod('sandboxed')).metadata.uid, event.involvedObject.uid);
    assert.deepEqual(causes(await diagnose('deployment/sandboxed')), []);
  });
});
