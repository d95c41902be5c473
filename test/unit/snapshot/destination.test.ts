import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { destinationOf } from '../../../src/sources/snapshot/destination';
import { node } from '../../support/objects';
import { useCli } from '../docs/cli';
import { failsWith, kubeconfigOf, useFolders } from '../sources/support';

const SNAPSHOT = fs.readFileSync('test/fixtures/snapshot-v1.json', 'utf8');
const OTHER = /exists and is not a snapshot/;

describe('the file that a snapshot is saved to', () => {
  const [folder, cli] = [useFolders(), useCli()];
  function arrange() {
    const dir = folder({
      config: kubeconfigOf({}),
      'dump/nodes.json': { apiVersion: 'v1', kind: 'NodeList', items: [node('a')] },
      'dump/ml/train/logs.txt': '',
      'old.json': SNAPSHOT,
      empty: '',
    });
    const at = (name) => path.join(dir, name);
    for (const name of ['config', 'old.json', 'dump', 'gone']) fs.symlinkSync(at(name), at(`to-${name}`));
    for (const name of ['config', 'old.json']) fs.linkSync(at(name), at(`also-${name}`));
    return at;
  }

  it('is never a kubeconfig or a file of the dump, and is refused before the cluster is read', async () => {
    const at = arrange();
    for (const [file, ...source] of [
      ['config', '--demo'],
      ['config', '--kubeconfig', at('config')],
      ['dump/nodes.json', '--from', at('dump')],
    ]) {
      const before = fs.readFileSync(at(file), 'utf8');
      const { status, stderr } = await cli(['snapshot', at(file), ...source]);
      assert.equal(fs.readFileSync(at(file), 'utf8'), before);
      assert.equal(status, 2);
      assert.match(stderr, OTHER);
    }
  });

  it('is not reached through a link either', async () => {
    const at = arrange();
    for (const [file, dump, sentence] of [
      ['to-config', 'dump', OTHER],
      ['also-config', 'dump', OTHER],
      ['dump/ml/train/logs.txt', 'to-dump', OTHER],
      ['to-old.json', 'old.json', /is being read/],
      ['also-old.json', 'to-old.json', /is being read/],
      ['to-gone', 'dump', /not a regular file/],
      ['gone/new.json', 'dump', /could not be written \(ENOENT\)/],
    ]) {
      await failsWith(destinationOf(at(file), at(dump)), sentence);
    }
  });

  it('may be new, empty or an older snapshot', async () => {
    const at = arrange();
    for (const name of ['new.json', 'dump/new.json', 'empty', 'old.json', 'to-old.json']) {
      assert.equal(await destinationOf(at(name), at('dump')), at(name.replace('to-', '')));
    }
  });
});
