import * as vscode from 'vscode';
import { isRecord } from '../../core/cluster/shape';
import type { LintOptions } from '../../core/manifest/lint';

const LEVELS: readonly unknown[] = ['off', 'info', 'warning', 'error'];

export interface ManifestSettings {
  lint: boolean;
  codeLens: boolean;
  levels: LintOptions['levels'];
}

export function settingsFor(document: vscode.TextDocument): ManifestSettings {
  const settings = vscode.workspace.getConfiguration('gpuDoctor', document);
  const rules = settings.get<unknown>('lint.rules');
  const levels = Object.entries(isRecord(rules) ? rules : {}).filter(([, level]) => LEVELS.includes(level));
  return {
    lint: settings.get('lint.enabled', true),
    codeLens: settings.get('codeLens.enabled', true),
    levels: Object.fromEntries(levels),
  };
}
