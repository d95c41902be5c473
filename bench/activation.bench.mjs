// Loading the built extension and activating it, each time in a fresh process with a stand-in for the editor.
import { build, inRoot } from '../scripts/lib/project.mjs';
import { outputOf } from './in-memory/run.mjs';

const RUNS = 9;

export default async function run() {
  build('extension');
  const runs = [];
  while (runs.length < RUNS) runs.push(await outputOf(inRoot('bench/in-memory/activate.mjs')));
  const median = (step, unit) => runs.map((it) => it[step][unit]).sort((a, b) => a - b)[RUNS >> 1];
  const row = (step) => ({ ms: Math.round(median(step, 'wall')), 'CPU ms': Math.round(median(step, 'cpu')) });
  return { load: row('load'), activate: row('activate') };
}
