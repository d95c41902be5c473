import assert from 'node:assert/strict';
import fs from 'node:fs';
import { parse } from 'yaml';
import { KINDS } from '../../../src/core/cluster/kinds';
import { READER_ROLE } from '../../../src/core/diagnosis/ask-admin';
import { writingSteps } from '../../../src/core/report/fix';
import { refused, reportOn } from '../../support/diagnosis';
import { pod } from '../../support/objects';

describe('the role that we ship', () => {
  const { metadata, rules } = parse(fs.readFileSync(READER_ROLE.file, 'utf8'));
  const allowed = (verb) =>
    rules
      .filter(({ verbs }) => verbs.includes(verb))
      .flatMap(({ apiGroups, resources }) => apiGroups.flatMap((group) => resources.map((it) => `${group}/${it}`)))
      .sort();

  it('lists exactly the kinds that a check can ask for, and watches nodes and pods', () => {
    const kinds = Object.values(KINDS).map(({ group, plural }) => `${group}/${plural}`);
    assert.equal(metadata.name, READER_ROLE.name);
    assert.deepEqual(allowed('list'), kinds.sort());
    assert.deepEqual(allowed('watch'), ['/nodes', '/pods']);
    assert.deepEqual(
      [...kinds, '/pods/log'].filter((it) => !allowed('get').includes(it)),
      [],
    );
  });

  it('only reads, and reaches no Secret, ConfigMap, shell or kubelet', () => {
    assert.deepEqual(new Set(rules.flatMap(({ verbs }) => verbs)), new Set(['get', 'list', 'watch']));
    assert.doesNotMatch(allowed('get').join(), /\*|secrets|configmaps|\/(exec|attach|proxy)/);
  });
});

describe("the scheduler's message, read with the pod's own spec and no nodes", () => {
  const taint = (text) => `1 node(s) had untolerated taint {${text}}`;
  const FULL = '2 Insufficient nvidia.com/gpu';
  const UNSELECTED = "3 node(s) didn't match Pod's node affinity/selector";
  const TAINT = 'scheduling/untolerated-taint';
  const selecting = (nodeSelector) => ({ gpus: 1, nodeSelector });
  const tolerating = (toleration) => ({ gpus: 1, tolerations: [{ key: 'team', operator: 'Exists', ...toleration }] });
  // prettier-ignore
  const rows = [
    ['the selector names the tainted pool', selecting({ pool: 'vision' }), [taint('team: vision'), UNSELECTED], TAINT, 'likely', true],
    ['the selector names another pool', selecting({ pool: 'a100' }), [taint('team: vision'), UNSELECTED], TAINT, 'possible', true],
    ['only the value "true" is common', selecting({ gpu: 'true' }), [taint('spot: true'), UNSELECTED], TAINT, 'possible', true],
    ['selected nodes are full', selecting({ pool: 'a100' }), [taint('team: vision'), FULL], 'gpu/all-in-use', 'possible', false],
    ['the selector picks every node', selecting({ 'kubernetes.io/os': 'linux' }), [taint('team: vision'), FULL], TAINT, 'possible', true],
    ['the toleration has the wrong effect', tolerating({ effect: 'NoExecute' }), [taint('team: vision'), FULL], TAINT, 'likely', true],
    ['the taint is tolerated by now', tolerating({}), [taint('team: vision'), FULL], 'gpu/all-in-use', 'possible', false],
    ['the pod needs no GPU', {}, [taint('nvidia.com/gpu: present'), '2 Insufficient cpu'], 'scheduling/insufficient-resource', 'possible', false],
    ['the taint marks a fault', { gpus: 1 }, [taint('gpu-unhealthy: xid')], TAINT, 'likely', false],
    ["the taint is the control plane's", { gpus: 1 }, [taint('node-role.kubernetes.io/control-plane: ')], TAINT, 'likely', false],
  ];
  for (const [name, spec, reasons, ...expected] of rows) {
    it(`gives ${expected[0]} when ${name}`, async () => {
      const status = refused(`0/4 nodes are available: ${reasons.join(', ')}.`);
      const [{ code, confidence, fixes }] = (await reportOn([pod('p', { ...spec, status })], { complete: false }))
        .findings;
      assert.deepEqual([code, confidence, writingSteps(fixes[0]).length > 0], expected);
      assert.doesNotMatch(JSON.stringify(fixes), /Ask your administrator/, 'no permission would fill in a dump');
    });
  }
});
