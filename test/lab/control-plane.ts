import { generateKeyPairSync, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { findControlPlaneProgram } from '../../scripts/lib/tools.mjs';
import { labClient, waitFor } from './client';
import { writeToEtcd } from './etcd';
import { freePorts, startServer } from './processes';

export const CONTEXT = 'gpu-doctor-lab';

// The node lifecycle controller is left out: it would mark the pretend nodes unreachable.
const CONTROLLERS =
  'daemonset,deployment,replicaset,replicationcontroller,statefulset,job,resourcequota,garbagecollector,' +
  'persistentvolume-binder,resource-claim-controller,disruption';

const START_TIMEOUT = 110_000;

export interface LabOptions {
  /** On by default. Their garbage collector deletes a pod whose owner does not exist. */
  controllers?: boolean;
  /** On by default. */
  scheduler?: boolean;
  /** Fields of a KubeSchedulerConfiguration. The lab fills in its kind and its connection. */
  schedulerConfig?: object;
  apiServerArgs?: string[];
  /** How long each program may take to start. */
  startTimeoutMs?: number;
  /** Nodes, namespaces and pods to write straight into etcd, unchecked: the quick way to a large cluster. */
  stored?: Iterable<object>;
  /** Token users, who have no rights until a test binds a role to them. */
  users?: (string | { name: string; token?: string; groups?: string[] })[];
}

function kubeconfigText(server, ca, { name, token }) {
  const cluster = { server, 'certificate-authority-data': Buffer.from(ca).toString('base64') };
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: CONTEXT, cluster }],
    users: [{ name, user: { token } }],
    contexts: [{ name: CONTEXT, context: { cluster: CONTEXT, user: name } }],
    'current-context': CONTEXT,
  });
}

/** Starts the real programs in `dir`. Each one is added to `servers` at once, for the caller to stop. */
export async function startControlPlane(dir: string, servers, options: LabOptions) {
  const { controllers = true, scheduler = true, schedulerConfig, apiServerArgs = [], users = [] } = options;
  const inDir = (name) => path.join(dir, name);
  const write = (name, text) => {
    fs.writeFileSync(inDir(name), text, { mode: 0o600 });
    return inDir(name);
  };
  const start = (name, args) => {
    const server = startServer([findControlPlaneProgram(name), ...args], inDir(`${name}.log`));
    servers.add(server);
    return server;
  };
  const waitUntil = (description, predicate) =>
    waitFor(
      description,
      () => (servers.forEach((server) => server.assertRunning()), predicate()),
      options.startTimeoutMs ?? START_TIMEOUT,
    );

  const [etcdPort, peerPort, apiPort] = await freePorts(3);
  const etcd = `http://127.0.0.1:${etcdPort}`;
  const peer = `http://127.0.0.1:${peerPort}`;
  start('etcd', [
    `--data-dir=${inDir('etcd')}`,
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    '--quota-backend-bytes=8000000000',
    '--unsafe-no-fsync',
  ]);
  if (options.stored) {
    const isUp = () =>
      fetch(`${etcd}/health`).then(
        ({ ok }) => ok,
        () => false,
      );
    await waitUntil('etcd', isUp);
    await writeToEtcd(etcd, options.stored);
  }

  const accounts = [{ name: 'admin', groups: ['system:masters'] }, ...users].map((user) => ({
    token: randomUUID(),
    groups: [],
    ...(typeof user === 'string' ? { name: user } : user),
  }));
  const tokens = accounts.map(({ token, name, groups }) => `${token},${name},${name},"${groups.join()}"\n`);
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signingKey = write('service-account.key', privateKey.export({ type: 'sec1', format: 'pem' }));
  const apiArgs = [
    `--etcd-servers=${etcd}`,
    `--secure-port=${apiPort}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    `--cert-dir=${dir}`,
    `--token-auth-file=${write('tokens.csv', tokens.join(''))}`,
    '--authorization-mode=RBAC',
    '--allow-privileged=true',
    '--service-cluster-ip-range=10.96.0.0/16',
    `--service-account-issuer=https://127.0.0.1:${apiPort}`,
    `--service-account-key-file=${signingKey}`,
    `--service-account-signing-key-file=${signingKey}`,
    '--kubelet-preferred-address-types=InternalIP',
    '--disable-admission-plugins=ServiceAccount,TaintNodesByCondition',
    ...apiServerArgs,
  ];
  let apiServer = start('kube-apiserver', apiArgs);

  // The API server signs a certificate for itself, and writes the key last.
  const read = (name) => (fs.existsSync(inDir(name)) ? fs.readFileSync(inDir(name), 'utf8') : '');
  await waitUntil("the API server's certificate", () => read('apiserver.key').includes('-----END'));
  const tls = { cert: read('apiserver.crt'), key: read('apiserver.key') };
  const logins = Object.fromEntries(
    accounts.map((account, index) => {
      const text = kubeconfigText(`https://127.0.0.1:${apiPort}`, tls.cert, account);
      return [account.name, { token: account.token, kubeconfig: write(`kubeconfig${index || ''}`, text) }];
    }),
  );
  const { kubeconfig } = logins.admin;
  const client = labClient(kubeconfig);
  const answers = (url) => client.request('GET', url).catch(() => false);
  const untilReady = () =>
    waitUntil('the API server', async () => (await answers('/readyz')) && answers('/api/v1/namespaces/default'));
  await untilReady();

  const common = ['--leader-elect=false', '--secure-port=0'];
  const config = {
    apiVersion: 'kubescheduler.config.k8s.io/v1',
    kind: 'KubeSchedulerConfiguration',
    podMaxBackoffSeconds: 1,
    ...schedulerConfig,
    clientConnection: { kubeconfig, qps: 1000, burst: 2000 },
  };
  const schedulerArgs = [...common, `--config=${write('scheduler.json', JSON.stringify(config))}`];
  let schedulerServer;

  /** Starts the scheduler anew, so that its caches hold exactly what the API server does. */
  async function restartScheduler(retries = 3) {
    servers.delete(schedulerServer);
    await schedulerServer?.stop();
    schedulerServer = start('kube-scheduler', schedulerArgs);
    // One that misses a burst of deletions exits when a pod's name turns up on another node. A cluster restarts it.
    schedulerServer.crashed.then((crashed) => crashed && retries > 0 && restartScheduler(retries - 1));
  }

  if (scheduler) await restartScheduler();
  if (controllers) {
    const limits = ['--kube-api-qps=1000', '--kube-api-burst=2000'];
    start('kube-controller-manager', [
      ...common,
      ...limits,
      `--kubeconfig=${kubeconfig}`,
      `--controllers=${CONTROLLERS}`,
    ]);
  }

  /** Kills the API server, awaits `whileDown`, and starts it again on the same port with the same data. */
  async function restartApiServer(whileDown?: () => unknown) {
    servers.delete(apiServer);
    await apiServer.stop();
    try {
      await whileDown?.();
    } finally {
      apiServer = start('kube-apiserver', apiArgs);
      await untilReady();
    }
  }

  return { client, kubeconfig, users: logins, etcd, tls, restartApiServer, restartScheduler };
}
