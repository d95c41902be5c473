import { t } from '@vscode/l10n';
import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import { UserError } from '../../core/cluster/user-error';
import type { HelperPod } from '../../core/investigation/helper-pod';
import { errorCode } from '../../sources/error-code';
import type { LiveSource } from '../../sources/live';

/** Asked before the pod is made, which would be of no use without it. */
export async function requireKubectl(program: string): Promise<void> {
  try {
    await promisify(execFile)(program, ['version', '--client'], { cwd: homedir(), timeout: 30_000 });
  } catch (error) {
    throw new UserError(
      errorCode(error) === 'ENOENT'
        ? t('The terminal needs kubectl, and "{0}" was not found. Install it, or set gpuDoctor.kubectlPath.', program)
        : t('The terminal needs kubectl, and "{0} version --client" failed. Check gpuDoctor.kubectlPath.', program),
    );
  }
}

/** The arguments of a `kubectl` that opens a shell in the pod, and can reach no other cluster. */
export function shellArguments({ ref, container }: HelperPod, { context, kubeconfig }: LiveSource['origin']): string[] {
  return [
    ...(kubeconfig ? [`--kubeconfig=${kubeconfig}`] : []),
    ...[`--context=${context}`, `--namespace=${ref.namespace}`],
    ...['exec', '-it', `pod/${ref.name}`, `--container=${container}`],
    ...['--', 'sh', '-c', 'command -v bash >/dev/null && exec bash; exec sh'],
  ];
}
