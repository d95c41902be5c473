import * as vscode from 'vscode';
import type { ManifestFinding } from '../../core/manifest/result';
import type { LintedFile } from './linted-file';
import { rangeIn } from './text';

/** The editor and other extensions already report syntax errors. */
export function shownFindings({ result }: LintedFile): ManifestFinding[] {
  return result?.findings.filter(({ code }) => code !== 'manifest/yaml-syntax') ?? [];
}

export function diagnosticOf(document: vscode.TextDocument, finding: ManifestFinding): vscode.Diagnostic {
  const { span, title, explanation, severity, code } = finding;
  const { Error, Warning, Information } = vscode.DiagnosticSeverity;
  const diagnostic = new vscode.Diagnostic(
    rangeIn(document, span),
    explanation ? `${title}\n${explanation}` : title,
    { error: Error, warning: Warning, info: Information }[severity],
  );
  const target = vscode.Uri.from({ scheme: 'command', path: 'gpuDoctor.explainRule', query: JSON.stringify([code]) });
  return Object.assign(diagnostic, { source: 'GPU Doctor', code: { value: code, target } });
}

export function diagnosticsOf(file: LintedFile): vscode.Diagnostic[] {
  return shownFindings(file).map((finding) => diagnosticOf(file.document, finding));
}

/** Opens a rule's section of the manual that ships with the extension. */
export async function explainRule(extensionUri: vscode.Uri, code: unknown): Promise<void> {
  const fragment = typeof code === 'string' ? code.replace(/[^\w-]/g, '') : '';
  const page = vscode.Uri.joinPath(extensionUri, 'docs', 'manifests.md').with({ fragment });
  await vscode.commands.executeCommand('markdown.showPreviewToSide', page);
}
