import { t } from '@vscode/l10n';
import { Option, type Command } from 'commander';
import { UserError } from '../../core/cluster/user-error';
import { loadClusterFacts, type ClusterFacts } from '../../core/manifest/facts';
import { withLineFeeds } from '../../core/manifest/parse/line-breaks';
import type { Code } from '../../core/report/catalogue';
import type { LintedFile } from '../../core/report/render/outcome';
import { EXIT, exitStatus } from '../exit-status';
import { check, isOtherJson, type Settings } from '../lint/check';
import { bytesFor, readManifest, saveManifest } from '../lint/file';
import { findManifests, STANDARD_INPUT } from '../lint/find';
import { parseCodes } from '../lint/fix-option';
import type { SharedOptions } from '../options';
import { complaint, print, printOutcome } from '../output';
import { withSource } from '../with-source';

interface LintOptions extends SharedOptions {
  live?: boolean;
  fix?: Code[];
}

const EXAMPLES = `
Examples:
  gpu-doctor lint deploy/
  helm template ./chart | gpu-doctor lint -
  gpu-doctor lint job.yaml --live --fix=manifest/missing-toleration
  gpu-doctor lint . -o sarif > gpu-doctor.sarif`;

function checkCluster({ live, from, demo, kubeconfig, context }: LintOptions): void {
  if (live && (from || demo)) throw new UserError(t('Use only one of --live, --from and --demo.'));
  if (!live && (kubeconfig || context)) throw new UserError(t('Add --live to lint against that cluster.'));
}

async function lintPiped(settings: Settings): Promise<LintedFile> {
  const file = await readManifest(STANDARD_INPUT);
  if (!file.text.trim()) throw new UserError(t('Nothing came on standard input. Check the command that feeds it.'));
  let output = file.bytes;
  try {
    const linted = check(file, settings);
    if (linted.text !== file.text) output = bytesFor(file, linted.text);
    return linted;
  } finally {
    // What cannot be fixed passes through as it came.
    if (settings.fix) await print([output]);
  }
}

async function lintFile(name: string, settings: Settings, problems: string[]): Promise<LintedFile | undefined> {
  const file = await readManifest(name);
  if (isOtherJson(file)) return undefined;
  const linted = check(file, settings);
  try {
    if (linted.text !== file.text) await saveManifest(file, linted.text);
    return linted;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    problems.push(error.message);
    return check(file, { facts: settings.facts });
  }
}

async function lintAll(names: string[], options: LintOptions, facts?: ClusterFacts): Promise<void> {
  const settings = { facts, fix: options.fix };
  const files: LintedFile[] = [];
  const problems: string[] = [];
  for (const name of await findManifests(names, problems)) {
    try {
      const file = await (name === STANDARD_INPUT ? lintPiped(settings) : lintFile(name, settings, problems));
      // The report quotes lines of it.
      if (file) files.push({ ...file, text: withLineFeeds(file.text) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problems.push(error.message);
    }
  }
  const reports = files.map(({ report }) => report);
  process.exitCode = problems.length > 0 ? EXIT.failed : exitStatus(reports);
  process.stderr.write(problems.map(complaint).join(''));
  if (files.length === 0 && problems.length > 0) return;
  const stream = options.fix && names.includes(STANDARD_INPUT) ? process.stderr : process.stdout;
  await printOutcome({ reports, files, problems }, options.output, stream);
}

export function addLint(program: Command): void {
  program
    .command('lint')
    .summary('find mistakes in the manifests of GPU pods')
    .description('Find mistakes in the manifests of GPU pods. A cluster is used only with --live, --from or --demo.')
    .argument('[paths...]', 'files, folders, or - for standard input')
    .usage('FILE|DIR|-... [--fix[=CODE,...]] [options]')
    .addOption(
      new Option('--fix [=codes]', 'apply the safe fixes, and those of the codes named after =').argParser(parseCodes),
    )
    .option('--live', 'judge by the cluster of the current context')
    .addHelpText('after', EXAMPLES)
    .action(async (names: string[], _own: unknown, command: Command) => {
      const options = command.optsWithGlobals<LintOptions>();
      if (names.length === 0 || names.includes('')) {
        throw new UserError(t('Name a file or a folder, or pipe manifests into "gpu-doctor lint -".'));
      }
      checkCluster(options);
      await (options.live || options.from || options.demo
        ? withSource(options, async (source) => lintAll(names, options, await loadClusterFacts(source)))
        : lintAll(names, options));
    });
}
