import { t } from '@vscode/l10n';
import { execFile, type ExecFileException } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { list, object, or, scalar, text, flag, type Shaped } from '../../core/cluster/shape';
import { UserError } from '../../core/cluster/user-error';
import { oneLine } from './errors';
import type { Entry, Target } from './kubeconfig';

/** Long enough for a login in the browser. */
const DEADLINE_MS = 120_000;

const plugin = object(
  { apiVersion: text, installHint: text, provideClusterInfo: flag },
  {
    command: text,
    args: or(list(scalar), []),
    env: or(list(object({}, { name: text, value: or(scalar, '') })), []),
  },
);
type Plugin = Shaped<typeof plugin>;

const status = object({ token: text, clientCertificateData: text, clientKeyData: text, expirationTimestamp: text });
const execCredential = object({}, { status });
export type ExecStatus = Shaped<typeof status>;

async function clusterInfo({ cluster }: Target): Promise<Entry> {
  const authority = text(cluster['certificate-authority']);
  const extensions = list(object({ extension: (value) => value }, { name: text }))(cluster.extensions);
  return {
    ...cluster,
    ...(authority && { 'certificate-authority-data': await readFile(authority, 'base64') }),
    'certificate-authority': undefined,
    extensions: undefined,
    config: extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}

async function execInfo({ apiVersion, provideClusterInfo }: Plugin, target: Target): Promise<string> {
  const spec = { interactive: false, ...(provideClusterInfo && { cluster: await clusterInfo(target) }) };
  return JSON.stringify({ apiVersion, kind: 'ExecCredential', spec });
}

function describeFailure({ command, installHint }: Plugin, error: ExecFileException, stderr: string): string {
  if (error.code === 'ENOENT') {
    return installHint
      ? t('The login program {0} was not found: {1}', command, oneLine(installHint))
      : t('The login program {0} was not found. Install it, or put it on your PATH.', command);
  }
  if (error.killed) return t('The login program {0} did not finish. Log in with kubectl, then connect again.', command);
  const said = oneLine(stderr) || String(error.code ?? error.signal);
  return t('The login program {0} failed ({1}). Log in with kubectl, then connect again.', command, said);
}

function parseStatus(stdout: string): ExecStatus | undefined {
  try {
    return execCredential(JSON.parse(stdout))?.status;
  } catch {
    return undefined;
  }
}

/** Runs the kubeconfig's `exec` login. The client library's own runner has no deadline and cannot be cancelled. */
export async function runExecPlugin(target: Target, signal: AbortSignal, timeout = DEADLINE_MS): Promise<ExecStatus> {
  const exec = plugin(target.user.exec);
  if (!exec?.command) {
    throw new UserError(t('The login of context "{0}" names no program. Correct it in the kubeconfig.', target.name));
  }
  const env = {
    ...process.env,
    ...Object.fromEntries(exec.env.map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: await execInfo(exec, target),
  };
  const stdout = await new Promise<string>((resolve, reject) => {
    // A program that ignores a polite signal would outlast the deadline.
    const options = { env, signal, timeout, killSignal: 'SIGKILL', windowsHide: true } as const;
    execFile(exec.command, exec.args, options, (error, output, stderr) => {
      if (error) reject(new UserError(describeFailure(exec, error, stderr)));
      else resolve(output);
    }).stdin?.end();
  });
  const result = parseStatus(stdout);
  if (result?.token || result?.clientCertificateData) return result;
  throw new UserError(t('The login program {0} gave no credential. Check that kubectl can log in.', exec.command));
}
