import { t } from '@vscode/l10n';
import { runToEnd } from '../../../actions/helper-pods/follow';
import { kernelLogOf, kernelLogPod } from '../../../core/investigation/kernel-log';
import { testPod, type TestKind } from '../../../core/investigation/test-pod';
import { outputOf, readTest, withResult } from '../../../core/investigation/test-result';
import { textInput } from '../../logs/input';
import { showLog } from '../../logs/panels';
import type { Helpers } from './helpers';
import { burnCommand, setting } from './settings';
import { nodeTarget } from './target';

const READ_LOG = { verb: 'get', subresource: 'log' };

export async function readKernelLog(helpers: Helpers, argument: unknown): Promise<void> {
  const target = await nodeTarget(helpers.session, argument, 'write');
  if (!target) return;
  const { name } = target.node.metadata;
  const pod = kernelLogPod(helpers.place(target), setting('images.tools'));
  const title = t('Kernel log of {0}', name);
  const question = {
    title: t('Read the kernel log of {0} through a privileged pod?', name),
    button: t('Read Log'),
    need: READ_LOG,
  };
  const run = await helpers.run(target, pod, question, (wait) => wait(title, (it) => runToEnd(pod, it)));
  if (!run) return;
  const text = kernelLogOf(run, name);
  helpers.gathered(target).kernelLog = { at: Date.now(), text };
  showLog(helpers.session, textInput(`${target.connection.key} ${title}`, title, text));
}

export async function runTest(helpers: Helpers, kind: TestKind, argument: unknown): Promise<void> {
  const target = await nodeTarget(helpers.session, argument, 'write');
  if (!target) return;
  const { name } = target.node.metadata;
  const burn = kind === 'burn-test';
  const own = burn
    ? { image: setting('images.burnTest'), command: burnCommand() }
    : { image: setting('images.smokeTest') };
  const pod = await testPod(kind, helpers.place(target), target.connection.source, own);
  const title = burn ? t('Burn test on {0}', name) : t('Smoke test on {0}', name);
  const question = {
    title: burn ? t('Run a burn test on {0}?', name) : t('Run a smoke test on {0}?', name),
    button: t('Run Test'),
    need: READ_LOG,
  };
  const run = await helpers.run(target, pod, question, (wait) => wait(title, (it) => runToEnd(pod, it)));
  if (!run) return;
  const [result, output] = [readTest(run, name), outputOf(run)];
  const gathered = helpers.gathered(target);
  gathered.tests = { ...gathered.tests, [kind]: { at: Date.now(), result, output } };
  const input = textInput(`${target.connection.key} ${title}`, title, output);
  showLog(helpers.session, { ...input, amend: (report) => withResult(report, result) });
}
