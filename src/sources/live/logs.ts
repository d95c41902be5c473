import { t } from '@vscode/l10n';
import { KINDS } from '../../core/cluster/kinds';
import type { LogRequest, Reading } from '../../core/cluster/source';
import { ABSENT, describeLog, MAX_LOG_BYTES, unseen, withoutCutLine } from '../answers';
import { whyUnseen } from './access';
import type { Api } from './api';
import { ApiError } from './errors';
import { isPathSafe, resourcePath } from './paths';

const MAX_LINES = 10_000;
const HAS_NOT_RUN =
  /is waiting to start|previous terminated container .* not found|is not valid for pod|does not have a host assigned|^pods ".*" not found/;
/** What the kubelet sends, as a success, for a container that was cleaned away. */
const LOG_IS_GONE = /^unable to retrieve container logs for \S+\s*$/;

/** The server's own `limitBytes` keeps the start, and the cause of a crash is at the end. */
async function keepEnd(body: AsyncIterable<Buffer>): Promise<string> {
  let chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size < 4 * MAX_LOG_BYTES) continue;
    size = MAX_LOG_BYTES + 1;
    chunks = [Buffer.concat(chunks).subarray(-size)];
  }
  const end = Buffer.concat(chunks).subarray(-MAX_LOG_BYTES).toString();
  return size > MAX_LOG_BYTES ? withoutCutLine(end) : end;
}

export async function readLog(api: Api, request: LogRequest): Promise<Reading<string>> {
  const { namespace, pod, container, previous, tailLines = MAX_LINES } = request;
  if (!isPathSafe(namespace) || !isPathSafe(pod)) return ABSENT;
  const path = `${resourcePath(KINDS.Pod, 'v1', namespace, pod)}/log`;
  const query = { container, previous, tailLines: Math.min(tailLines, MAX_LINES) };
  try {
    const value = await api.read({ path, query }, keepEnd);
    if (!LOG_IS_GONE.test(value)) return { state: 'found', value };
    return unseen(describeLog(request), t('The node no longer has it. Look in your log storage, if there is one.'));
  } catch (error) {
    if (error instanceof ApiError && error.status < 500 && HAS_NOT_RUN.test(error.detail ?? '')) return ABSENT;
    return unseen(describeLog(request), whyUnseen(error, 'get', 'pods/log', namespace));
  }
}
