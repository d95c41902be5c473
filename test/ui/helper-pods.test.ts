import assert from 'node:assert/strict';
import { sharedLab } from '../lab';
import { kernelOutput } from '../support/gpu-output';
import { node } from '../support/objects';
import { sharedWorkbench } from '../workbench';

describe('the kernel log of a node in a workbench', function () {
  this.timeout(240_000);

  it('asks first, shows the Xid, deletes the pod, and keeps the serial number for the hardware report', async () => {
    const [lab, bench] = await Promise.all([sharedLab(), sharedWorkbench()]);
    const { page, runCommand, pick, webview } = bench;
    const ours = async () => (await lab.request('GET', '/api/v1/pods?labelSelector=gpu-doctor/helper')).items;
    await lab.reset();
    await lab.create(node('gpu-a', { gpus: 2 }));
    await runCommand('Close All Editors');
    await bench.openSidebar();
    await runCommand('Connect to Cluster');
    await bench.treeItem(/^gpu-a,/).waitFor();

    await runCommand('Read Kernel Log');
    await pick('gpu-a');
    const dialog = page.locator('.monaco-dialog-box');
    assert.match(await dialog.innerText(), /gpu-doctor-kernel-log-[^]*is privileged/);
    assert.deepEqual(await ours(), []);
    await dialog.getByRole('button', { name: 'Read Log' }).click();

    const { name } = (await lab.waitFor('the helper pod', async () => (await ours())[0])).metadata;
    const [running] = (await lab.kubelet.run('default', name)).status.containerStatuses;
    lab.kubelet.setLog('default', name, 'main', kernelOutput());
    const containerStatuses = [{ ...running, state: { terminated: { exitCode: 0, reason: 'Completed' } } }];
    await lab.kubelet.setStatus('default', name, { phase: 'Succeeded', containerStatuses });
    assert.match(await webview().locator('.log > .error').first().innerText(), /Xid.*79/);
    assert.deepEqual(await ours(), []);

    await runCommand('Write Hardware Report');
    await pick('gpu-a');
    await page.locator('.monaco-editor .view-line', { hasText: '1320000000001' }).first().waitFor();
    await runCommand('Revert and Close Editor');
  });
});
