// Usage: npm run lab. Starts a broken GPU cluster to try the product on, until Ctrl+C.
import path from 'node:path';
import { ensureInstalled, fail } from './lib/project.mjs';
import {
  findControlPlaneProgram,
  howToInstall,
  missingControlPlane,
  missingNodePrograms,
  whyNoRealNode,
} from './lib/tools.mjs';

const missing = missingControlPlane();
if (missing.length) fail(howToInstall(missing));
ensureInstalled();

const tsx = await import('tsx/cjs/api');
const { startLab } = tsx.require('../test/lab/index.ts', import.meta.url);
const { addRealNode, createBrokenCluster, STUCK, STUCK_ON_REAL_NODE } = tsx.require(
  '../test/lab/broken-cluster.ts',
  import.meta.url,
);

console.error('Starting the lab.');
const lab = await startLab();
await createBrokenCluster(lab);
await lab.kubelet.autoRun(true);

const lacking = missingNodePrograms();
const noRealNode = whyNoRealNode() ?? (lacking.length ? howToInstall(lacking) : undefined);
const real = noRealNode ? undefined : await addRealNode(lab);
const nodes = real
  ? `Node ${real.name} runs real containers, and the others are pretend.`
  : `All nodes are pretend. ${noRealNode}`;

const stuck = [...STUCK, ...(real ? [STUCK_ON_REAL_NODE] : [])].map(
  ({ object, why }) => `  ${object.kind.toLowerCase()}/${object.metadata.name} ${why}.`,
);
console.log(`The lab is running. Its kubeconfig is ${lab.kubeconfig}
${nodes}

These stay Pending in the namespace ml:
${stuck.join('\n')}

Try this in another terminal, then paste a fix and watch its pod run:
  export KUBECONFIG="${lab.kubeconfig}"
  export PATH="${path.dirname(findControlPlaneProgram('kubectl'))}:$PATH"
  npm start -- diagnose -A
  kubectl get pods -n ml --watch

To try the extension, start VS Code from that terminal and run "GPU Doctor: Connect to Cluster".
Ctrl+C stops the lab and removes its files.`);
