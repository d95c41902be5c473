import { t } from '@vscode/l10n';
import { execFile, type ChildProcess, type ExecFileException } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { stripVTControlCharacters } from 'node:util';
import { list, object, or, scalar, text, flag, type Shaped } from '../../core/cluster/shape';
import { UserError } from '../../core/cluster/user-error';
import { redact } from '../../core/report/redact';
import { oneLine } from './errors';
import type { Entry, Target } from './kubeconfig';

/** Long enough for a login in the browser. */
const DEADLINE_MS = 120_000;
/** A program that has written something and then stays quiet for this long is waiting for the user. */
const PROMPT_MS = 1000;
const LAST_OUTPUT_MS = 200;
const MAX_QUOTE = 600;

export interface ExecOptions {
  timeout?: number;
  onPrompt?: (sentence: string) => void;
}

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

/** The end of standard error, where the cause or the question is. A debug log there can hold credentials. */
function lastWords(stderr: string): string {
  const line = redact(stripVTControlCharacters(stderr))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return line.length > MAX_QUOTE ? `…${line.slice(-MAX_QUOTE)}` : line;
}

/** A login by device code prints the code and then waits. */
function relayPrompts(child: ChildProcess, command: string, onPrompt: (sentence: string) => void): void {
  let unsaid = '';
  let timer: NodeJS.Timeout | undefined;
  const say = (): void => {
    const said = lastWords(unsaid);
    unsaid = '';
    if (said && child.exitCode === null && !child.killed) onPrompt(t('The login program {0} says: {1}', command, said));
  };
  child.stderr?.on('data', (chunk: string) => {
    unsaid += chunk;
    clearTimeout(timer);
    timer = setTimeout(say, PROMPT_MS).unref();
  });
}

function describeFailure({ command, installHint }: Plugin, error: ExecFileException, stderr: string): string {
  if (error.code === 'ENOENT') {
    return installHint
      ? t('The login program {0} was not found: {1}', command, oneLine(installHint))
      : t('The login program {0} was not found. Install it, or put it on your PATH.', command);
  }
  const said = lastWords(stderr);
  if (error.killed) {
    return said
      ? t('The login program {0} did not finish ({1}). Log in with kubectl, then connect again.', command, said)
      : t('The login program {0} did not finish. Log in with kubectl, then connect again.', command);
  }
  const cause = said || String(error.code ?? error.signal);
  return t('The login program {0} failed ({1}). Log in with kubectl, then connect again.', command, cause);
}

function parseStatus(stdout: string): ExecStatus | undefined {
  try {
    return execCredential(JSON.parse(stdout))?.status;
  } catch {
    return undefined;
  }
}

/** Runs the kubeconfig's `exec` login. The client library's own runner has no deadline and cannot be cancelled. */
export async function runExecPlugin(
  target: Target,
  signal: AbortSignal,
  { timeout = DEADLINE_MS, onPrompt }: ExecOptions = {},
): Promise<ExecStatus> {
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
    const child = execFile(exec.command, exec.args, options, (error, output, stderr) => {
      if (error) reject(new UserError(describeFailure(exec, error, stderr)));
      else resolve(output);
    });
    child.stdin?.end();
    // A browser that the program has opened inherits its standard error, and keeps that open.
    child.once('exit', () => setTimeout(() => child.stderr?.destroy(), LAST_OUTPUT_MS).unref());
    if (onPrompt) relayPrompts(child, exec.command, onPrompt);
  });
  const result = parseStatus(stdout);
  if (result?.token || result?.clientCertificateData) return result;
  throw new UserError(t('The login program {0} gave no credential. Check that kubectl can log in.', exec.command));
}
