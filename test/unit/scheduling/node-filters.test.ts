import { node, pod } from '../../support/objects';
import { required, table } from './harness';

const cordoned = [node('a', { unschedulable: true })];
// prettier-ignore
table('NodeUnschedulable', [
  ['blocks a cordoned node', {}, cordoned, ['the node is cordoned']],
  ['yields to a toleration', { tolerations: [{ key: 'node.kubernetes.io/unschedulable', operator: 'Exists' }] }, cordoned, []],
]);

table('NodeName', [
  ['blocks other nodes', { nodeName: 'b' }, [], ['the pod names node b']],
  ['passes the named node', { nodeName: 'a' }, [], []],
]);

const tainted = [node('a', { taints: ['gpu=yes:NoSchedule', 'spot:NoExecute', 'slow:PreferNoSchedule'] })];
const [GPU, SPOT] = ['gpu=yes:NoSchedule', 'spot:NoExecute'].map((taint) => `taint ${taint} is not tolerated`);
// prettier-ignore
table('TaintToleration', [
  ['names every hard taint', {}, tainted, [GPU, SPOT]],
  ['needs the same value', { tolerations: [{ key: 'gpu', value: 'no' }, { key: 'spot' }] }, tainted, [GPU]],
  ['needs the same effect', { tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }] }, tainted, [SPOT]],
  ['lets a bare Exists tolerate all', { tolerations: [{ operator: 'Exists' }] }, tainted, []],
  ['takes no misspelt operator', { tolerations: [{ key: 'spot', operator: 'exists' }] }, tainted, [GPU, SPOT]],
]);

const labelled = [node('a', { labels: { model: 't4', memory: '16' } })];
const terms = (...nodeSelectorTerms) => ({ affinity: { nodeAffinity: required({ nodeSelectorTerms }) } });
const has = (key, operator, ...values) => ({ key, operator, values });
const all = (...matchExpressions) => ({ matchExpressions });
// prettier-ignore
table('NodeAffinity', [
  ['names every unmet pair', { nodeSelector: { model: 'a100', memory: '16', pool: '' } }, labelled, ['needs label model=a100, the node has t4', 'needs label pool=, the node has no such label']],
  ['passes on any one term', terms(all(has('model', 'In', 'a100')), all(has('memory', 'Gt', '8'))), labelled, []],
  ['reports the nearest term', terms(all(has('x', 'Exists'), has('y', 'Exists')), all(has('memory', 'Gt', '16'))), labelled, ['node affinity needs memory>16 (the node has 16)']],
  ['matches nothing with an empty term', terms({}), labelled, ['node affinity has only an empty term, which matches no node']],
  ['lets a bad value spoil NotIn', terms(all(has('model', 'NotIn', 'NVIDIA A100'))), labelled, ['node affinity needs model!=NVIDIA A100 (not valid, so no node matches)']],
  ['matches the name field', terms({ matchFields: [has('metadata.name', 'In', 'b')] }), labelled, ['node affinity needs metadata.name=b']],
]);

const listens = (port) => ({ containers: [{ name: 'main', ports: [{ containerPort: 80, ...port }] }] });
const web = (options) => [pod('web', { on: 'a', ...options })];
const onPort = listens({ hostPort: 80 });
const TAKEN = 'host port 80/TCP is taken by default/web';
// prettier-ignore
table('NodePorts', [
  ['names the holder', onPort, web(listens({ hostPort: 80, hostIP: '127.0.0.1' })), [TAKEN]],
  ['reads hostNetwork on a template', { ...listens({}), hostNetwork: true }, web(onPort), [TAKEN]],
  ['tells protocols apart', listens({ hostPort: 80, protocol: 'UDP' }), web(onPort), []],
  ['tells addresses apart', listens({ hostPort: 80, hostIP: '127.0.0.2' }), web(listens({ hostPort: 80, hostIP: '127.0.0.1' })), []],
  ['ignores a plain init container', onPort, web({ initContainers: onPort.containers }), []],
  ['doubts when pods are unseen', onPort, [], ['?'], ['Pod']],
]);

const eight = node('a', { gpus: 8 });
const holder = (name, gpus, more?) => pod(name, { on: 'a', namespace: 'ml', gpus, ...more });
const nominee = (name, priority) => pod(name, { gpus: 8, priority, status: { nominatedNodeName: 'a' } });
const share = { limits: { 'nvidia.com/gpumem': '4000' } };
const refused = {
  conditions: [
    { type: 'PodScheduled', status: 'False', message: '0/1 nodes are available: 1 Insufficient nvidia.com/gpumem.' },
  ],
};
// prettier-ignore
table('NodeResourcesFit', [
  ['names holders, largest first', { gpus: 4 }, [eight, holder('b', 3), holder('train-a', 4)], ['needs 4 GPUs, 1 of 8 free; held by ml/train-a (4), ml/b (3)']],
  ['bounds the list', { gpus: 8 }, [eight, ...[...'pqrst'].map((name) => holder(name, 1))], ['needs 8 GPUs, 3 of 8 free; held by ml/p (1), ml/q (1), ml/r (1) and 2 more']],
  ['lists every short resource', { gpus: 1, requests: { cpu: '16001m', memory: '64Gi' } }, [], ['needs 1 GPU, the node offers none', 'needs 16001m CPU, the node has only 16']],
  ['frees what finished pods held', { gpus: 8 }, [eight, holder('done', 8, { status: { phase: 'Succeeded' } })], []],
  ['counts terminating pods', { gpus: 8 }, [eight, holder('old', 1, { metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' } })], ['needs 8 GPUs, 7 of 8 free; held by ml/old (1, terminating)']],
  ['counts pod slots', {}, [node('a', { allocatable: { pods: '1' } }), holder('b', 0)], ['no room for another pod, 1 of 1 slots taken']],
  ['skips a zero request on an overcommitted node', { requests: { cpu: '0' } }, [holder('b', 0, { requests: { cpu: '99' } })], []],
  ['reserves room for a nominated peer', { gpus: 1 }, [eight, nominee('next', 0)], ['needs 1 GPU, 0 of 8 free; held by default/next (8, nominated)']],
  ['reserves none for a lower priority, or for itself', { gpus: 1 }, [eight, nominee('next', -1), nominee('new', 0)], []],
  ['never takes unseen room for free', { gpus: 1 }, [eight], ['?'], ['Pod']],
  ['blocks on what the seen pods prove', { gpus: 8 }, [eight, holder('b', 1)], ['needs 8 GPUs, at most 7 of 8 free; held by ml/b (1)', '?'], ['Pod']],
  ['leaves a device share to its extender', share, [], ['?']],
  ['counts a share that the scheduler counts', { ...share, status: refused }, [], ['needs 4000 nvidia.com/gpumem, the node offers none']],
]);

table('DynamicResources', [
  [
    'blocks a pod whose claim is missing',
    { resourceClaims: [{ name: 'gpu', resourceClaimName: 'gpu' }] },
    [],
    ['ResourceClaim gpu does not exist'],
  ],
  ['passes any other', {}, [], []],
]);
