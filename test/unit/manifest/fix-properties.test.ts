import fc from 'fast-check';
import assert from 'node:assert/strict';
import { parseAllDocuments } from 'yaml';
import { applyEdits, editsFor } from '../../../src/core/manifest/edit';
import { changed } from '../../../src/core/manifest/edit/values';
import { loadClusterFacts } from '../../../src/core/manifest/facts';
import { fixAll } from '../../../src/core/manifest/fix-all';
import { lint } from '../../../src/core/manifest/lint';
import { sourceOf } from '../../support/diagnosis';
import { node, pod, workload } from '../../support/objects';
import { layOut, layouts } from './layouts';

const GPU = 'nvidia.com/gpu';
const SEED = { seed: 20260115, numRuns: 150 };

const RESOURCES = [
  { limits: { [GPU]: 1 } },
  { limits: { [GPU]: 2, memory: '8Gi' } },
  { requests: { [GPU]: 1, cpu: '500m' } },
  { requests: { [GPU]: 1 }, limits: {} },
  { requests: { [GPU]: 1 }, limits: { [GPU]: 2 } },
  { limits: { [GPU]: 0.5 } },
  { limits: { 'nvidia.com/gpus': 1, cpu: 2 } },
  { [GPU]: 1, limits: { cpu: 2 } },
];
const POD_FIELDS = [
  {},
  { tolerations: null },
  { tolerations: [] },
  { tolerations: [{ key: 'spot', operator: 'Exists' }] },
  { tolerations: [{ key: GPU, operator: 'Exists', value: 'present' }] },
  { runtimeClassName: 'nvidai' },
  { nodeSelector: { pool: 'gpus' } },
];
const CONTAINER_FIELDS = [
  {},
  { nodeSelector: { zone: 'a' } },
  { tolerations: [{ key: GPU, operator: 'Exists' }] },
  { env: [{ name: 'NVIDIA_VISIBLE_DEVICES', value: 'all' }] },
  { args: ['set -e\npython train.py # not a comment\n'] },
];

const manifests = fc
  .record({
    kind: fc.constantFrom('Pod', 'Deployment', 'Job'),
    resources: fc.constantFrom(...RESOURCES),
    podFields: fc.constantFrom(...POD_FIELDS),
    containerFields: fc.constantFrom(...CONTAINER_FIELDS),
    twins: fc.boolean(),
  })
  .map(({ kind, resources, podFields, containerFields, twins }) => {
    const main = { name: 'main', image: 'trainer:1', ...containerFields, resources };
    const spec = { ...podFields, containers: twins ? [main, { name: 'twin', image: 'trainer:1', resources }] : [main] };
    const object =
      kind === 'Pod' ? { apiVersion: 'v1', kind, metadata: { name: 'p' }, spec } : workload(kind, 'w', spec);
    const other = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { on: 'no' } });
    return twins ? [other('before'), object, other('after')] : [other('before'), object];
  });

/** Reads with the library alone, so that a fault in our parser cannot hide one in an edit. */
function read(text) {
  return parseAllDocuments(text.replace(/\r(?!\n)/g, '\n'), { version: '1.1' }).map((document) => {
    assert.deepEqual(document.errors, [], text);
    return JSON.parse(JSON.stringify(document.toJS()));
  });
}

function assertSameHabits(before, after) {
  const habits = (text) => ({
    comments: (text.match(/# note-.*?\./g) ?? []).sort(),
    bom: text.startsWith('\ufeff'),
    lineBreaks: new Set(text.match(/\r\n?|\n/g)),
    finalBreak: /[\r\n]$/.test(text),
    otherDocuments: text.split(/^---/m).toSpliced(1, 1),
  });
  assert.deepEqual(habits(after), habits(before));
  if (/^\ufeff?\{/.test(before)) JSON.parse(after.split(/^---/m)[1]);
}

describe('quick fixes over generated layouts', function () {
  this.timeout(60_000);
  let clusters;

  before(async () => {
    const objects = [
      node('gpu-a', { gpus: 8, labels: { pool: 'gpu', zone: 'a' }, taints: [`${GPU}=present:NoSchedule`] }),
      { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: 'nvidia' }, handler: 'nvidia' },
      pod('running', { gpus: 1, on: 'gpu-a', runtimeClassName: 'nvidia' }),
    ];
    clusters = fc.constantFrom({}, { facts: await loadClusterFacts(sourceOf(objects)) });
  });

  it('each mends its finding and leaves all else as it was', () => {
    const codes = new Set();
    const property = fc.property(manifests, layouts, clusters, fc.nat(), (objects, layout, options, pick) => {
      const text = layOut(objects, layout);
      const { manifest, findings } = lint(text, options);
      const fixes = findings.flatMap((finding) => finding.quickFixes.map((fix) => [finding, fix]));
      fc.pre(fixes.length > 0);
      const [{ code, title, site }, { changes }] = fixes[pick % fixes.length];
      const { edits, refused } = editsFor(manifest, site.document, changes);
      assert.equal(refused, undefined, text);
      const fixed = applyEdits(text, edits);
      const values = read(text);
      assert.deepEqual(read(fixed), values.with(1, JSON.parse(JSON.stringify(changes.reduce(changed, values[1])))));
      assertSameHabits(text, fixed);
      const count = (all) => all.filter((one) => one.code === code && one.title === title).length;
      assert.ok(count(lint(fixed, options).findings) < count(findings), `${title}\n${fixed}`);
      // No fix is about these, so no edit may reach them.
      for (const { start, end } of edits) assert.doesNotMatch(text.slice(start, end), /image|kind|metadata|train\.py/);
      codes.add(code);
    });
    fc.assert(property, SEED);
    assert.ok(codes.size >= 8, [...codes].join());
  });

  it('all together leave nothing for a second run', () => {
    const best = (finding) => finding.quickFixes[0];
    const property = fc.property(manifests, layouts, clusters, (objects, layout, options) => {
      const text = layOut(objects, layout);
      const { text: fixed, refused, result } = fixAll(text, options, best);
      assert.deepEqual(
        refused.map(({ reason }) => reason),
        [],
        fixed,
      );
      assert.deepEqual(result.findings.filter(best), []);
      assert.equal(read(fixed).length, objects.length);
      assertSameHabits(text, fixed);
      assert.equal(fixAll(fixed, options, best).text, fixed);
    });
    fc.assert(property, { ...SEED, numRuns: 60 });
  });
});
