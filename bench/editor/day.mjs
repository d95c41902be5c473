// Runs in an extension host: connects to a full cluster, diagnoses a pod, types in a manifest and sits through churn.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { stringify } from 'yaml';
import { extension, run as command, writeInWorkspace } from '../../test/editor/support.ts';
import { workload } from '../../test/support/objects.ts';
import { NAMESPACE, PENDING_POD } from '../cluster/objects.mjs';
import { rowOf } from '../support/clock.mjs';
import { watched } from './stalls.mjs';

const NODES = Number(process.env.BENCH_NODES);
const [RUNS, KEYSTROKES, CHURN_PERIODS] = [7, 20, 4];
const CHURN_PERIOD_MS = 60_000;
/** Longer than the extension keeps a server's answer. */
const FORGET_MS = 2500;
const GIVE_UP_MS = 300_000;
const PENDING = { kind: 'Pod', namespace: NAMESPACE, name: PENDING_POD };

async function until(what, test) {
  for (const start = Date.now(); !(await test()); await setTimeout(2)) {
    assert.ok(Date.now() - start < GIVE_UP_MS, `Gave up waiting for ${what}.`);
  }
}

async function connect({ sidebar: { tree } }, note) {
  await vscode.commands.executeCommand('workbench.view.extension.gpuDoctor');
  const first = await watched(async () => {
    void command('connect', process.env.BENCH_CONTEXT);
    await until('the first rows', () => tree.overview?.gpuNodes.length === NODES);
  });
  note('connecting, until the first rows', first);
  const complete = () => tree.overview.gaps.length === 0 && tree.overview.problems.length >= 2;
  note('from there, until every pod is in the tree', await watched(() => until('all pods', complete)));
}

async function diagnose({ reports }, note) {
  const runs = [];
  while (runs.length <= RUNS) {
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
    await setTimeout(FORGET_MS);
    const run = await watched(async () => {
      await command('diagnose', PENDING);
      await until('the report', () => reports.open[0]?.report);
    });
    const { findings, nodes } = reports.open[0].report;
    assert.deepEqual([findings[0].code, nodes.length], ['gpu/fragmented', NODES]);
    runs.push(run);
    await setTimeout(1000);
  }
  const [first, ...later] = runs;
  note('first diagnosis', first);
  note('a later diagnosis', later.sort((a, b) => a.total.wall - b.total.wall)[RUNS >> 1]);
}

async function type(note) {
  const nodeSelector = { 'nvidia.com/gpu.product': 'NVIDIA-H100' };
  const options = { namespace: NAMESPACE, gpus: 1, nodeSelector, spec: { replicas: 4 } };
  const file = vscode.Uri.file(writeInWorkspace('model.yaml', stringify(workload('Deployment', 'model', options))));
  const marked = (text) => vscode.languages.getDiagnostics(file).some(({ message }) => message.includes(text));
  const lenses = () => vscode.commands.executeCommand('vscode.executeCodeLensProvider', file, 10);
  let editor;
  const opening = await watched(async () => {
    editor = await vscode.window.showTextDocument(file, { viewColumn: vscode.ViewColumn.Two });
    await until('the first mark', () => marked('NVIDIA-H100'));
    assert.ok((await lenses()).length > 0);
  });
  note('opening a manifest, until its marks and lens', opening);
  const typing = await watched(async () => {
    for (let typed = 'NVIDIA-H100', n = 0; n < KEYSTROKES; n++) {
      const { document } = editor;
      const end = document.positionAt(document.getText().indexOf(typed) + typed.length);
      await editor.edit((edit) => edit.insert(end, 'x'));
      typed += 'x';
      await until('the mark to follow', () => marked(typed));
      await lenses();
    }
  });
  note(`${KEYSTROKES} keystrokes in its selector`, typing);
}

/** With the tree, a report and a manifest in view. */
async function churn({ session }, note) {
  console.log('churn');
  for (let period = 1; period <= CHURN_PERIODS; period++) {
    const { revision } = session.source.cluster;
    // The least that the heap holds, which is just after a full collection. Forcing one would itself be a stall.
    let heap = Infinity;
    const sampler = setInterval(() => (heap = Math.min(heap, process.memoryUsage().heapUsed)), 250);
    const run = await watched(() => setTimeout(CHURN_PERIOD_MS));
    clearInterval(sampler);
    assert.ok(session.source.cluster.revision > revision + 1000, 'The changes did not arrive.');
    note(`churn, until ${(period * CHURN_PERIOD_MS) / 1000} s`, run, { 'least heap, MB': Math.round(heap / 1e6) });
  }
}

export async function run() {
  const parts = await extension().activate();
  const rows = {};
  const note = (name, measured, more) => {
    const { total, stall } = measured;
    const alone = { 'ms, alone': Math.round(total.alone), 'stall, alone': Math.round(stall.alone) };
    rows[name] = { ...rowOf(measured), ...alone, 'collector, ms': Math.round(measured.collection), ...more };
    console.log(`  ${NODES} nodes, ${name}: ${JSON.stringify(rows[name])}`);
  };
  await connect(parts, note);
  await diagnose(parts, note);
  await type(note);
  await churn(parts, note);
  fs.writeFileSync(process.env.BENCH_RESULT, JSON.stringify(rows));
}
