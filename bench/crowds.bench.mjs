// Thousands of identical Pending pods, and thousands of dying ones, among 5,000 nodes.
import { runScenario } from './in-memory/run.mjs';

export default async function run(folder) {
  return { ...(await runScenario(folder, 'crowd', 5000)), ...(await runScenario(folder, 'dying', 5000)) };
}
