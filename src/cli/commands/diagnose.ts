import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { distinctUnseen } from '../../core/cluster/coverage';
import type { Ref } from '../../core/cluster/ref';
import type { Source } from '../../core/cluster/source';
import { UserError } from '../../core/cluster/user-error';
import { diagnose, diagnoseAll } from '../../core/diagnosis/diagnose';
import { resourceWord } from '../../core/report/command';
import type { Outcome } from '../../core/report/render/outcome';
import { shellWord } from '../../core/report/shell';
import { diagnoseLive } from '../../sources/live';
import { exitStatus } from '../exit-status';
import type { SharedOptions } from '../options';
import { onPrompt, printOutcome } from '../output';
import { withProgress } from '../progress';
import { parseSubject } from '../subject';
import { withSource } from '../with-source';

const EXAMPLES = `
Examples:
  gpu-doctor diagnose --demo               try it with no cluster
  gpu-doctor diagnose -A                   everything in trouble
  gpu-doctor diagnose pod/trainer -n ml    one pod, in full
  gpu-doctor diagnose deploy/llm --from ./dump -o markdown`;

/** As `kubectl` does on a live cluster. A dump or the demo has no context to narrow it, so all of it is read. */
function namespaceOf(source: Source, { namespace, allNamespaces }: SharedOptions): string | undefined {
  return namespace ?? (source.origin.type === 'live' && !allNamespaces ? source.defaultNamespace : undefined);
}

/** The command that gives the full report on a subject from the same source. */
function fullReportCommand(subject: Ref, { kubeconfig, context, from, demo }: SharedOptions): string {
  const flags = Object.entries({
    '-n': subject.namespace,
    '--kubeconfig': kubeconfig,
    '--context': context,
    '--from': from,
  });
  const words = flags.flatMap(([flag, value]) => (value ? [flag, value] : []));
  return ['gpu-doctor', 'diagnose', resourceWord(subject), ...words, ...(demo ? ['--demo'] : [])]
    .map(shellWord)
    .join(' ');
}

function allClear({ cluster }: Source, namespace: string | undefined): string {
  if (cluster.podCoverage(namespace).seen !== 'all')
    return t('No GPU problem was found in the pods that could be read.');
  if (namespace === undefined) return t('No GPU problem was found in any namespace.');
  return cluster.namespaces().includes(namespace)
    ? t('No GPU problem was found in the namespace {0}. Use -A to look in every namespace.', namespace)
    : t(
        'No pod was found in the namespace {0}. Name another with -n, or use -A to look in every namespace.',
        namespace,
      );
}

async function survey(source: Source, options: SharedOptions): Promise<Outcome> {
  const namespace = namespaceOf(source, options);
  const reports = await diagnoseAll(source, { namespace });
  const pods = source.cluster.podCoverage(namespace);
  const [first] = reports;
  if (!first && pods.seen === 'none') {
    const why = pods.unseen?.why ?? '';
    throw new UserError(
      pods.unseen?.refused && options.namespace === undefined
        ? t('No pod could be read, so nothing was diagnosed. If you may read one namespace, name it with -n. {0}', why)
        : t('No pod could be read, so nothing was diagnosed. {0}', why),
    );
  }
  const closing = first
    ? {
        text: t('For the evidence, the nodes and the other fixes, name one subject:'),
        command: fullReportCommand(first.subject, options),
      }
    : { text: allClear(source, namespace) };
  return {
    reports,
    compact: true,
    unseen: distinctUnseen([pods.unseen, source.cluster.nodeCoverage().unseen]),
    closing,
  };
}

async function examine(subject: Ref, options: SharedOptions): Promise<Outcome> {
  const { from, demo, kubeconfig, context, namespace, allNamespaces } = options;
  const isInOneLiveNamespace = from === undefined && !demo && (namespace !== undefined || !allNamespaces);
  const report = isInOneLiveNamespace
    ? await withProgress((onProgress) =>
        diagnoseLive({ kubeconfig, context, namespace, onProgress, onPrompt }, subject),
      )
    : await withSource(options, (source) => diagnose(source, { ...subject, namespace }));
  return { reports: [report] };
}

export function addDiagnose(program: Command): void {
  program
    .command('diagnose')
    .summary('say why a GPU pod waits or dies, and how to fix it')
    .description(
      'Say what is wrong with a pod, a workload or a node, and how to fix it. With no subject, list all that uses GPUs and is in trouble.',
    )
    .argument('[subject...]', 'pod/NAME, KIND/NAME, node/NAME, KIND NAME or the name of a pod')
    .usage('[pod/NAME | KIND/NAME | node/NAME] [options]')
    .addHelpText('after', EXAMPLES)
    .action(async (words: string[], _own: unknown, command: Command) => {
      const options = command.optsWithGlobals<SharedOptions>();
      const subject = parseSubject(words);
      const outcome = await (subject
        ? examine(subject, options)
        : withSource(options, (source) => survey(source, options)));
      process.exitCode = exitStatus(outcome.reports);
      await printOutcome(outcome, options.output);
    });
}
