// 200 pod changes a second for a minute among 5,000 nodes, with the tree refreshing.
import { runScenario } from './in-memory/run.mjs';

export default (folder) => runScenario(folder, 'churn', 5000);
