import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { connect } from '../../src/sources/live';
import { sharedLab } from '../lab';
import { pod } from '../support/objects';
import { kubeconfigOf, modelOf, useFolders } from '../unit/sources/support';
import { startRelay } from './relay';

export const waiting = (name) => pod(name, { schedulerName: 'nobody' });
export const expired = { kind: 'Status', code: 410, reason: 'Expired', message: 'too old' };
export const HTML = { 'Content-Type': 'text/html' };

/** Call inside `describe`. Empties the lab, gives each test a relay to it, and hands both to `receive`. */
export function useRelay(receive) {
  const folder = useFolders();
  const opened = [];
  let lab, relay, direct;

  before(async () => {
    lab = await sharedLab();
    await lab.reset();
    direct = { server: lab.server, 'certificate-authority-data': btoa(lab.ca) };
    receive({ lab, direct });
  });
  beforeEach(async () => {
    relay = await startRelay(lab);
    receive({ lab, relay, direct });
  });
  afterEach(() => {
    for (const source of opened.splice(0)) source.close();
    relay.stop();
  });

  const kubeconfigFor = ({ cluster = { server: relay.server }, user = { token: lab.token }, files = {} } = {}) =>
    path.join(folder({ config: kubeconfigOf(cluster, user), ...files }), 'config');

  async function open({ cluster, user, files, ...options } = {}) {
    const source = await connect({ kubeconfig: kubeconfigFor({ cluster, user, files }), watch: false, ...options });
    opened.push(source);
    return source;
  }

  return {
    folder,
    kubeconfigFor,
    open,
    remove: (name) => lab.request('DELETE', `/api/v1/namespaces/default/pods/${name}?gracePeriodSeconds=0`),
    catchesUp: (source) =>
      lab.waitFor(
        'a current model equal to a fresh list',
        async () =>
          source.health().state === 'current' &&
          isDeepStrictEqual(modelOf(source), modelOf(await open({ cluster: direct }))),
        45_000,
      ),
  };
}
