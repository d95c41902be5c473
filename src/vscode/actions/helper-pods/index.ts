import { registerCommand } from '../../command';
import type { Session } from '../../session';
import { showHardwareReport, showStopGap } from './documents';
import { Helpers } from './helpers';
import { readKernelLog, runTest } from './probes';
import { reproducePod } from './reproduce';
import { Sweeper } from './sweeper';

export function registerHelperPods(session: Session): void {
  const sweeper = new Sweeper(session);
  const helpers = new Helpers(session, sweeper);
  registerCommand(session, 'reproducePod', (argument) => reproducePod(helpers, argument));
  registerCommand(session, 'readKernelLog', (argument) => readKernelLog(helpers, argument));
  registerCommand(session, 'smokeTest', (argument) => runTest(helpers, 'smoke-test', argument));
  registerCommand(session, 'burnTest', (argument) => runTest(helpers, 'burn-test', argument));
  registerCommand(session, 'stabiliseGpu', (argument) => showStopGap(helpers, argument));
  registerCommand(session, 'hardwareReport', (argument) => showHardwareReport(helpers, argument));
  registerCommand(session, 'cleanUpHelperPods', () => sweeper.sweepNow());
  session.own(session.onDidChange(() => sweeper.offer()));
}
