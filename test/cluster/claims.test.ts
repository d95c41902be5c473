import assert from 'node:assert/strict';
import { sharedLab } from '../lab';
import { deviceClass, fromTemplate, request, slice, template } from '../support/devices';
import { node, pod } from '../support/objects';
import { boundPods, refusedPod, reportsOf } from './support';

describe('resource claims on a real control plane', () => {
  let lab;
  const claimant = (name, from) => ({
    ...pod(name, { labels: { app: name }, ...fromTemplate(from) }),
    status: undefined,
  });
  const causeOf = async (name) => (await reportsOf(lab, 'diagnose', `pod/${name}`))[0].findings[0];

  before(async () => {
    lab = await sharedLab();
    await lab.reset();
    await lab.kubelet.autoRun(true);
    await lab.create(node('dra'), deviceClass(), slice('dra', 2), template('two', [request({ count: 2 })]));
  });

  after(() => lab.kubelet.autoRun(false));

  it('names the holder of the devices, and its fix frees them', async () => {
    await lab.create(claimant('first', 'two'));
    await boundPods(lab, 'first');
    await lab.create(claimant('second', 'two'));
    await refusedPod(lab, 'second');
    const { code, title, fixes } = await causeOf('second');
    assert.equal(code, 'scheduling/claim');
    assert.match(title, /held by default\/first/);
    await lab.sh(fixes.find(({ verified }) => verified).command);
    await boundPods(lab, 'second');
  });

  it('corrects the name of a template', async () => {
    await lab.create(node('spare'), slice('spare', 2), claimant('third', 'twos'));
    const { title, fixes } = await causeOf('third');
    assert.match(title, /ResourceClaimTemplate twos does not exist/);
    assert.equal(fixes[0].verified, true);
    await lab.sh(fixes[0].command);
    await boundPods(lab, 'third');
  });
});
