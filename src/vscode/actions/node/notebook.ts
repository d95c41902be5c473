import path from 'node:path';
import { Notebook } from '../../../actions/node/notebook';
import type { Session } from '../../session';

/** All windows of the editor share it. */
export function notebookOf({ context }: Session): Notebook {
  return new Notebook(path.join(context.globalStorageUri.fsPath, 'nodes'));
}
