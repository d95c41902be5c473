// The packaged extension's activation, loading included, as a new code-server reports it under "Show Running Extensions".
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as tsx from 'tsx/cjs/api';

const RUNS = 7;
/** The window's own start would otherwise be counted. */
const SETTLE_MS = 4000;

const { startWorkbench } = tsx.require('../test/workbench/index.ts', import.meta.url);

async function activationTime(kubeconfig) {
  const { page, openSidebar, runCommand, stop } = await startWorkbench({ kubeconfig });
  try {
    await setTimeout(SETTLE_MS);
    await openSidebar();
    await setTimeout(1000);
    await runCommand('Show Running Extensions');
    const row = page.locator('.runtime-extensions-editor .extension', { hasText: 'Kubernetes GPU Doctor' });
    return Number(/(\d+)ms/.exec(await row.locator('.activation-time').innerText())[1]);
  } finally {
    await stop();
  }
}

export default async function run(folder) {
  let calls = 0;
  const cluster = net.createServer((socket) => void (calls++, socket.destroy())).listen(0, '127.0.0.1');
  await once(cluster, 'listening');
  const kubeconfig = path.join(folder, 'kubeconfig');
  const clusters = [{ name: 'it', cluster: { server: `https://127.0.0.1:${cluster.address().port}` } }];
  const contexts = [{ name: 'it', context: { cluster: 'it' } }];
  fs.writeFileSync(kubeconfig, JSON.stringify({ clusters, contexts, 'current-context': 'it' }));

  const times = [];
  while (times.length < RUNS) times.push(await activationTime(kubeconfig));
  cluster.close();
  assert.equal(calls, 0, 'Activation called the cluster.');
  times.sort((a, b) => a - b);
  return { 'activation, ms': { fastest: times[0], median: times[RUNS >> 1], slowest: times.at(-1) } };
}
