import fs from 'node:fs';
import path from 'node:path';
import { findControlPlaneProgram, howToInstall, missingControlPlane } from '../../scripts/lib/tools.mjs';
import { CONTEXT, startControlPlane, type LabOptions } from './control-plane';
import { startKubelet } from './kubelet';
import { outputOf, removeFolder, run, tempFolder } from './processes';
import { emptyCluster } from './reset';
import { shared } from './shared';

export type Lab = Awaited<ReturnType<typeof startLab>>;

/** Starts a real control plane on loopback, with no nodes yet and a pretend kubelet. */
export async function startLab(options: LabOptions = {}) {
  const missing = missingControlPlane();
  if (missing.length) throw new Error(howToInstall(missing));

  const dir = tempFolder('lab');
  const servers = new Set();
  async function stopControlPlane() {
    await Promise.all([...servers].map((server) => server.stop()));
    await removeFolder(dir);
  }
  const { client, tls, etcd, ...plane } = await startControlPlane(dir, servers, options).catch(async (error) => {
    await stopControlPlane();
    throw error;
  });
  const pretend = await startKubelet(client.request, tls);

  const kubectl = findControlPlaneProgram('kubectl');
  const env = {
    ...process.env,
    PATH: [path.dirname(kubectl), process.env.PATH].join(path.delimiter),
    KUBECONFIG: plane.kubeconfig,
    KUBECACHEDIR: path.join(dir, 'cache'),
    KUBERC: 'off',
  };
  const cwd = path.join(dir, 'work');
  fs.mkdirSync(cwd);

  return {
    ...client,
    ...plane,
    context: CONTEXT,
    dir,
    /** The URL of etcd. */
    etcd,
    /** The folder in which `kubectl`, `sh` and `run` start. */
    cwd,
    /** This process's environment, with KUBECONFIG set and kubectl on PATH. */
    env,
    kubelet: pretend.kubelet,

    /** Creates objects of any kind in order, with their namespaces and given status. Resolves to them as stored. */
    create: (...objects) =>
      client.create(objects.flat().map((object) => (object.kind === 'Node' ? pretend.adopt(object) : object))),

    /** Resolves to stdout. A failure rejects with an error that has `status`, `stdout` and `stderr`. */
    kubectl: (args: string[], input?: string) => outputOf(kubectl, args, { env, cwd, input }),

    /** Runs a line in a POSIX shell, and answers like `kubectl`. */
    sh: (command: string) => outputOf('sh', ['-c', command], { env, cwd }),

    /** Runs any program against the lab, and resolves to `{ status, stdout, stderr }` even if it fails. */
    run: (program: string, args: string[], input?: string) => run(program, args, { env, cwd, input }),

    /** Removes nodes, workloads, pods, events, storage, quotas and logs. Namespaces, roles and `autoRun` stay. */
    async reset() {
      pretend.forgetLogs();
      await emptyCluster(etcd, client.request);
    },

    async stop() {
      await pretend.stop();
      await stopControlPlane();
    },
  };
}

/** One lab for the whole mocha run: call `reset` before using it. Its `users.limited` starts with no rights. */
export const sharedLab = shared(() => startLab({ users: ['limited'] }));
