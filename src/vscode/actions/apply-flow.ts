import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { applyPlan } from '../../actions/apply/apply';
import { planFix, sideOf, type Change } from '../../actions/apply/plan';
import { ProofWatch, type Proof } from '../../actions/apply/proof';
import { describeChange, whyFinal } from '../../actions/apply/wording';
import { needsOf } from '../../actions/apply/writes';
import { formatRef } from '../../core/cluster/ref';
import { UserError } from '../../core/cluster/user-error';
import { writingSteps, type Fix } from '../../core/report/fix';
import { headline } from '../../core/report/render/view/words';
import type { Report } from '../../core/report/report';
import { toYaml } from '../../core/report/yaml';
import type { Connection } from '../connection/connection';
import { notifyFailure, withoutLinks } from '../messages';
import type { Session } from '../session';
import { wantsToGoOn, type Preview } from './apply-preview';
import { AppliedFix } from './apply-undo';
import { askToWrite, isPermitted, writableSource } from './gate';

export interface Attempt {
  connection: Connection;
  report: Report;
  fix: Fix;
  preview: Preview;
  /** Called as soon as the cluster has changed. */
  onApplied: (applied: AppliedFix) => void;
}

function effectsOf(fix: Fix, plan: readonly Change[]): string[] {
  const manual = fix.steps.some(({ action }) => action === 'host');
  const recreates = plan.some(({ step }) => step.action === 'recreate');
  return [
    ...(fix.managed ?? []).map(({ warning }) => warning),
    fix.risk.text,
    recreates && t('The backup is the new manifest, which opens in an editor before anything is deleted.'),
    manual && t('This does not run the steps on the node itself. Do those as the report says.'),
    ...plan.map(({ doubt }) => doubt),
    plan
      .flatMap((change) => whyFinal(change) ?? [])
      .slice(0, 3)
      .join(' '),
  ].flatMap((effect) => (effect ? [effect] : []));
}

/** An unsaved editor outlives a failed create, and also a crash of the window. */
async function openManifests(plan: readonly Change[]): Promise<void> {
  for (const { step, after } of plan) {
    if (step.action !== 'recreate') continue;
    const document = await vscode.workspace.openTextDocument({ language: 'yaml', content: toYaml(after) });
    await vscode.window.showTextDocument(document, { preview: false });
  }
}

function describeProof({ outcome, seen, report }: Proof, { fix, report: { subject } }: Attempt): string {
  const verdict = {
    cured: t('The fix worked.'),
    applied: t('"{0}" is applied.', fix.title),
    cancelled: t('The fix is applied, but was not watched to the end.'),
    stuck: t('The fix is applied, but {0} is not well yet.', formatRef(report?.subject ?? subject)),
  }[outcome];
  return [verdict, ...seen, ...(report ? [headline(report)] : [])].join(' ');
}

/** Does not wait for the answer, which may never come. */
function tell(
  session: Session,
  level: 'Information' | 'Warning' | 'Error',
  message: string,
  applied?: AppliedFix,
): void {
  session.log.info(message);
  const buttons = applied?.canBeUndone ? [t('Undo')] : [];
  Promise.resolve(vscode.window[`show${level}Message`](withoutLinks(message), ...buttons))
    .then((choice) => (choice ? applied?.undo() : undefined))
    .catch((error: unknown) => notifyFailure(error, session.log));
}

async function prove(
  session: Session,
  attempt: Attempt,
  applied: AppliedFix,
  watch: ProofWatch,
  done: Change[],
): Promise<void> {
  const stop = new AbortController();
  const closing = session.onDidChange(() => {
    if (session.connection !== attempt.connection) stop.abort();
  });
  applied.watching.signal.addEventListener('abort', () => stop.abort());
  const options = { location: vscode.ProgressLocation.Notification, title: t('Watching the fix'), cancellable: true };
  try {
    const proof = await vscode.window.withProgress(options, (progress, token) => {
      token.onCancellationRequested(() => stop.abort());
      const onProgress = (sentence: string): void => progress.report({ message: withoutLinks(sentence) });
      return watch.watch(done, { signal: stop.signal, onProgress });
    });
    if (applied.watching.signal.aborted) return;
    tell(session, proof.outcome === 'stuck' ? 'Warning' : 'Information', describeProof(proof, attempt), applied);
    if (proof.report) await vscode.commands.executeCommand('gpuDoctor.diagnose', proof.report.subject);
  } finally {
    closing.dispose();
  }
}

/** Resolves once the change is made or declined. The watch for its proof goes on by itself. */
export async function previewAndApply(session: Session, attempt: Attempt): Promise<void> {
  const { connection, report, fix, preview } = attempt;
  const source = writableSource(session);
  const request = { needs: writingSteps(fix).flatMap(needsOf), command: fix.command };
  if (source !== connection.source || !(await isPermitted(source, request))) return;
  const busy = <T>(title: string, work: Promise<T>): Thenable<T> =>
    vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () => work);

  const plan = await busy(t('Trying the fix as a dry run…'), planFix(source, fix));
  const access = await preview.during(fix.title, sideOf(plan, 'before'), sideOf(plan, 'after'), async () => {
    if (!(await wantsToGoOn())) return undefined;
    if (session.source !== source) {
      throw new UserError(t('The connection was replaced after the dry run. Preview the fix again.'));
    }
    const title = t('Apply "{0}"?', fix.title);
    const effects = effectsOf(fix, plan);
    return askToWrite(session, { ...request, title, button: t('Apply'), objects: plan.map(describeChange), effects });
  });
  if (!access) return;

  await openManifests(plan);
  const watch = new ProofWatch(source, report);
  const { done, failure } = await busy(t('Applying the fix…'), applyPlan(access, plan));
  const applied = done.length > 0 ? new AppliedFix(session, connection, fix.title, done) : undefined;
  if (applied) attempt.onApplied(applied);
  if (failure) {
    const lost = done.at(-1)?.step.action === 'delete' && plan.some(({ step }) => step.action === 'recreate');
    const rescue = lost ? [t('Save the manifest that is open in the editor, and create it with kubectl.')] : [];
    tell(session, 'Error', [failure, ...rescue].join(' '), applied);
  } else if (applied) {
    prove(session, attempt, applied, watch, done).catch((error: unknown) => notifyFailure(error, session.log));
  } else tell(session, 'Information', t('Nothing was left to change.'));
}
