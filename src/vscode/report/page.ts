import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';

/** A panel that holds the report page, and may load nothing but the page's own files. */
export function createPage(extensionUri: vscode.Uri, title: string): vscode.WebviewPanel {
  const root = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  const panel = vscode.window.createWebviewPanel('gpuDoctor.report', title, vscode.ViewColumn.Active, {
    enableScripts: true,
    enableForms: false,
    enableFindWidget: true,
    localResourceRoots: [root],
  });
  const { webview } = panel;
  const url = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(root, file)).toString();
  const nonce = randomBytes(16).toString('hex');
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
  ];
  webview.html = `<!DOCTYPE html>
<html lang="${vscode.env.language}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>GPU Doctor</title>
    <link rel="stylesheet" href="${url('report.css')}">
  </head>
  <body>
    <div id="root"></div>
    <script nonce="${nonce}" src="${url('report.js')}"></script>
  </body>
</html>`;
  panel.iconPath = {
    light: vscode.Uri.joinPath(extensionUri, 'media', 'report-light.svg'),
    dark: vscode.Uri.joinPath(extensionUri, 'media', 'report-dark.svg'),
  };
  return panel;
}
