// A cold `diagnose` on a real control plane, beside kubectl and the bare transfer.
// BENCH_NODES=500,1000 picks the sizes, and BENCH_KUBECTL=no leaves kubectl out.
import assert from 'node:assert/strict';
import os from 'node:os';
import { measureKubectl } from './cluster/kubectl.mjs';
import { onEachSize } from './cluster/lab.mjs';
import { DYING_POD, NAMESPACE, PENDING_POD } from './cluster/objects.mjs';
import { measureTransfer } from './cluster/transfer.mjs';
import { measureCli } from './support/measure.mjs';

const BUDGET = { seconds: 1 / 4, peakBytes: 1 / 10 };
const FROM_CACHE = 'resourceVersion=1&resourceVersionMatch=NotOlderThan';

async function diagnose(folder, { kubeconfig }, pod, code) {
  const flags = ['-n', NAMESPACE, '--kubeconfig', kubeconfig, '-o', 'json'];
  const run = await measureCli(folder, 'diagnose', `pod/${pod}`, ...flags);
  const [report] = JSON.parse(run.stdout).reports;
  assert.equal(report.findings[0].code, code);
  return { ...run, report };
}

function share(run, kubectl, figure) {
  const ratio = run[figure] / kubectl[figure];
  if (kubectl.stopped) return `under ${ratio.toFixed(3)}`;
  return `${ratio.toFixed(3)} ${ratio <= BUDGET[figure] ? 'within' : 'OVER'} ${BUDGET[figure]}`;
}

function row(nodes, what, run, kubectl) {
  return {
    nodes,
    what,
    seconds: Number(run.seconds.toFixed(1)),
    ...(run.peakBytes && { 'CPU s': Number(run.cpuSeconds.toFixed(1)), 'peak MB': Math.round(run.peakBytes / 1e6) }),
    load: Number(run.load.toFixed(1)),
    ...(kubectl && { time: share(run, kubectl, 'seconds'), memory: share(run, kubectl, 'peakBytes') }),
  };
}

async function measure(folder, lab, nodes) {
  const noteLoad = (run) => {
    const memory = run.peakBytes ? ` and ${Math.round(run.peakBytes / 1e6)} MB` : '';
    console.error(`  ${nodes} nodes: a step took ${run.seconds.toFixed(1)} s${memory}.`);
    return { ...run, load: os.loadavg()[0] };
  };
  const newest = noteLoad(await measureTransfer(lab));
  const floor = noteLoad(await measureTransfer(lab, FROM_CACHE));
  const pending = noteLoad(await diagnose(folder, lab, PENDING_POD, 'gpu/fragmented'));
  // Only with every pod counted is one GPU free on each node but the first.
  assert.match(pending.report.findings[0].explanation, new RegExp(`^${nodes - 1} GPUs? `));
  const dying = noteLoad(await diagnose(folder, lab, DYING_POD, 'workload/oom-killed'));
  const wantsKubectl = process.env.BENCH_KUBECTL !== 'no' && process.platform === 'linux';
  const kubectl = wantsKubectl ? noteLoad(await measureKubectl(lab)) : undefined;
  return [
    row(nodes, `bare transfer of ${Math.round(newest.bytes / 1e6)} MB`, newest),
    row(nodes, "the same from the server's cache", floor),
    row(nodes, 'diagnose a Pending pod', pending, kubectl),
    row(nodes, 'diagnose a dying pod', dying, kubectl),
    ...(kubectl ? [row(nodes, kubectl.stopped ? 'kubectl: did not fit, at least' : 'kubectl', kubectl)] : []),
  ];
}

export default (folder) => onEachSize((lab, nodes) => measure(folder, lab, nodes));
