import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { gzipSync } from 'node:zlib';

const XID = 'starting\n[812.004211] NVRM: Xid (PCI:0000:3b:00): 79, pid=4242, GPU has fallen off the bus.\n';

describe('gpu-doctor logs', () => {
  let folder;
  const run = (args, input = '') =>
    spawnSync(process.execPath, ['dist/cli.js', 'logs', ...args], {
      env: { ...process.env, KUBECONFIG: path.join(folder, 'no-kubeconfig') },
      encoding: 'utf8',
      input,
    });

  before(() => {
    execFileSync(process.execPath, ['scripts/build.mjs', 'cli']);
    folder = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-doctor-logs-'));
  });
  after(() => fs.rmSync(folder, { recursive: true }));

  it('names the cause in a packed UTF-16 file, and exits 1', () => {
    const file = path.join(folder, 'kern.log.gz');
    fs.writeFileSync(file, gzipSync(Buffer.from(XID, 'utf16le')));
    const { status, stdout } = run([file, '-o', 'json']);
    const [{ subject, findings }] = JSON.parse(stdout).reports;
    assert.deepEqual([status, subject, findings[0].code], [1, { kind: 'File', name: file }, 'hardware/xid']);
  });

  it('reads standard input, and quotes the line with its number', () => {
    assert.match(run(['-'], XID).stdout, /> 2 \| .*fallen off the bus.*\n +↳ Cause: /);
  });

  it('exits 0 for a log with no failure', () => {
    assert.equal(run(['-'], 'epoch 1 done\n').status, 0);
  });

  it('exits 2 for an empty input, which is no all-clear', () => {
    const { status, stdout, stderr } = run(['-']);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, /^gpu-doctor: There is no text in stdin/);
  });
});
