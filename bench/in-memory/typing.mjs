// Usage, once bundled: node FILE. Prints the rows as JSON.
import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import { loadClusterFacts } from '../../src/core/manifest/facts.ts';
import { lint } from '../../src/core/manifest/lint.ts';
import { sourceOf } from '../../test/support/diagnosis.ts';
import { node, pod, workload } from '../../test/support/objects.ts';

const [NODES, LINES, KEYSTROKES, BUDGET_MS] = [5000, 1000, 200, 30];
const TYPED = 'trainer:1';

function cluster() {
  return Array.from({ length: NODES }, (_, n) => [
    node(`gpu-${n}`, { gpus: 8, labels: { pool: `pool-${n % 20}` }, taints: ['dedicated=ml:NoSchedule'] }),
    ...[0, 1].map((slot) => pod(`running-${n}-${slot}`, { gpus: 3, on: `gpu-${n}` })),
  ]);
}

function deployment(n, variables) {
  const object = workload('Deployment', `model-${n}`, { gpus: 1 + (n % 4), nodeSelector: { pool: `pool-${n % 20}` } });
  const [container] = object.spec.template.spec.containers;
  container.env = Array.from({ length: variables }, (_, at) => ({ name: `SETTING_${at}`, value: `value-${at}` }));
  return stringify(object, { aliasDuplicateObjects: false });
}

const FILES = {
  'one document': deployment(0, LINES / 2 - 12),
  '20 documents': Array.from({ length: 20 }, (_, n) => deployment(n, 13)).join('---\n'),
};

/** One keystroke leaves what the scheduler sees as it was. The other changes it, so no verdict can be reused. */
const KEYS = {
  image: (text, n) => text.replace(TYPED, TYPED + n),
  selector: (text, n) => text.replace('pool: pool-0', `pool: pool-${n}`),
};

async function measure() {
  const facts = await loadClusterFacts(sourceOf(cluster()));
  const rows = {};
  for (const [file, text] of Object.entries(FILES)) {
    for (const [place, type] of Object.entries(KEYS)) {
      let previous = lint(text, { facts });
      const expected = previous.findings.some(({ code }) => code === 'manifest/missing-toleration');
      assert.ok(expected, `The missing toleration in "${file}" was missed.`);
      const cpu = process.cpuUsage();
      const times = Array.from({ length: KEYSTROKES }, (_, n) => {
        const typed = type(text, n + 1);
        const start = performance.now();
        previous = lint(typed, { facts, previous });
        return performance.now() - start;
      }).sort((a, b) => a - b);
      const { user, system } = process.cpuUsage(cpu);
      const ms = (value) => Number(value.toFixed(1));
      rows[`${file}, typing in the ${place}`] = {
        lines: text.split('\n').length - 1,
        'median, ms': ms(times[KEYSTROKES / 2]),
        '95th percentile, ms': ms(times[KEYSTROKES * 0.95]),
        'mean CPU, ms': ms((user + system) / 1000 / KEYSTROKES),
        'budget, ms': BUDGET_MS,
      };
    }
  }
  return rows;
}

void measure().then((rows) => console.log(JSON.stringify(rows)));
