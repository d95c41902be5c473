import type { l10nJsonFormat } from '@vscode/l10n';
import type { Ref } from '../core/cluster/ref';
import type { LogRequest } from '../core/cluster/source';
import type { Report } from '../core/report/report';

/** What the extension tells the report page. */
export type HostMessage =
  | { type: 'loading'; subject: Ref }
  | {
      type: 'report';
      report: Report;
      /** The context, dump or demo the report was read from. A log file has none. */
      origin?: string;
      /** Why the report may be out of date, as a whole sentence. */
      stale?: string;
      /** Where the workspace defines the workload. The report on a `draft` is about that text, not about the cluster's copy. */
      file?: { label: string; draft: boolean };
      /** The translations for the editor's language. */
      l10n?: l10nJsonFormat;
    }
  | { type: 'error'; subject: Ref; message: string };

/** A line of an excerpt. With no `log`, it is in the text that the report is about. */
export interface LogPlace {
  log?: LogRequest;
  line: number;
  text: string;
}

/** What the report page asks of the extension. It sends `ready` each time it loads. */
export type PageMessage =
  | { type: 'ready' }
  | { type: 'copy'; text: string }
  | { type: 'refresh' }
  | { type: 'openFile' }
  | { type: 'diagnose'; subject: Ref }
  | { type: 'openYaml'; subject: Ref }
  | ({ type: 'openLog' } & LogPlace);
