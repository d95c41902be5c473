import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { sharedLab } from '../lab';
import { node, pod } from '../support/objects';
import { TOKEN } from '../unit/snapshot/support';
import { useFolders } from '../unit/sources/support';
import { refusedPod, reportsOf } from './support';

describe('a snapshot of a live cluster', function () {
  this.timeout(120_000);
  const folder = useFolders();
  const codes = (reports) => reports.map(({ findings }) => findings.map(({ code }) => code).join()).sort();
  let lab, live;

  async function save(...flags) {
    const file = path.join(folder(), 'cluster.json');
    const { status, stderr } = await lab.run(process.execPath, [
      path.resolve('dist/cli.js'),
      'snapshot',
      file,
      ...flags,
    ]);
    assert.equal(status, 0, stderr);
    return { text: fs.readFileSync(file, 'utf8'), reports: await reportsOf(lab, 'diagnose', '--from', file) };
  }

  before(async () => {
    lab = await sharedLab();
    await lab.reset();
    const crashing = pod('okapi', { namespace: 'zebracorp', on: 'quokka-1', gpus: 1 });
    Object.assign(crashing.spec.containers[0], { args: ['s3cret'], env: [{ name: 'KEY', value: 's3cret' }] });
    await lab.create(
      node('quokka-1', { gpus: 2 }),
      crashing,
      pod('wombat', { namespace: 'zebracorp', gpus: 4, labels: { app: 'wombat' } }),
    );
    await lab.waitFor(
      'the node to settle',
      async () => !(await lab.request('GET', '/api/v1/nodes/quokka-1')).spec.taints,
    );
    await refusedPod(lab, 'wombat');
    const state = { waiting: { reason: 'CrashLoopBackOff' } };
    const lastState = { terminated: { exitCode: 1, reason: 'Error' } };
    await lab.kubelet.setStatus('zebracorp', 'okapi', {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: 'False' }],
      containerStatuses: [
        { name: 'main', image: 'trainer:1', imageID: '', ready: false, restartCount: 2, state, lastState },
      ],
    });
    const log = `okapi logs in with ${TOKEN}\ntorch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB.\n`;
    lab.kubelet.setLog('zebracorp', 'okapi', 'main', log, { previous: true });
    live = await reportsOf(lab, 'diagnose', '-A');
  });

  it('gives the same findings, with no secret in it or in the report', async () => {
    assert.deepEqual(codes(live), ['gpu/request-too-large', 'workload/cuda-oom']);
    const { text, reports } = await save();
    assert.deepEqual(codes(reports), codes(live));
    assert.match(JSON.stringify(live), /\[redacted\]/);
    assert.doesNotMatch(text + JSON.stringify(live), new RegExp(`s3cret|${TOKEN}`));
  });

  it('gives the same codes with no private name in it', async () => {
    const { text, reports } = await save('--anonymize');
    assert.deepEqual(codes(reports), codes(live));
    assert.doesNotMatch(text, /okapi|zebracorp|quokka|wombat/);
  });
});
