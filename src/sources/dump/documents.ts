import { isRecord, text } from '../../core/cluster/shape';
import type { RawObject } from '../../core/cluster/source';
import type { Batch } from '../recording/recording';

/** The text is no whole JSON or YAML. The parser's own message is left out, as it quotes the file. */
export class BrokenText extends Error {}

export interface SavedBatch extends Batch {
  /** The list is one page of several. */
  continues?: boolean;
}

async function parseDocuments(content: string): Promise<unknown[]> {
  if (/^\s*[{[]\s*["{]/.test(content)) {
    try {
      return [JSON.parse(content) as unknown].flat();
    } catch {
      return parseJsonStream(content);
    }
  }
  const { parseAllDocuments } = await import('yaml');
  return parseAllDocuments(content, { uniqueKeys: false, prettyErrors: false, merge: true }).map((document) => {
    if (document.errors.length > 0) throw new BrokenText();
    return document.toJS() as unknown;
  });
}

/** The output of several commands, one after the other: only a whole document closes in the first column. */
function parseJsonStream(content: string): unknown[] {
  try {
    return content.split(/(?<=^\}|^\{.*\})\s*\n(?=\{)/m).map((document) => JSON.parse(document) as unknown);
  } catch {
    throw new BrokenText();
  }
}

function isObject(document: RawObject): boolean {
  return Boolean(text(document.kind) && text(document.apiVersion)) && isRecord(document.metadata);
}

function isList(document: RawObject): boolean {
  return Boolean(text(document.kind)?.endsWith('List')) && (document.items === null || Array.isArray(document.items));
}

function listBatch({ kind: listKind, apiVersion: listVersion, items, metadata }: RawObject): SavedBatch {
  const objects = Array.isArray(items) ? items.filter(isRecord) : [];
  const continues = isRecord(metadata) && Boolean(metadata.continue);
  const kind = text(listKind)?.slice(0, -'List'.length);
  if (!kind) return { objects, continues };
  const listOf = { apiVersion: text(listVersion) ?? 'v1', kind };
  return { objects: objects.map((object) => ({ ...listOf, ...object })), listOf, continues };
}

/** The Kubernetes objects in a file's text. Any other JSON or YAML gives no batch. */
export async function parseBatches(content: string): Promise<SavedBatch[]> {
  const documents = (await parseDocuments(content)).filter(isRecord);
  // Half a YAML list is still valid YAML, but kubectl writes `kind` after the items.
  if (documents.some((document) => 'apiVersion' in document && 'items' in document && !isList(document))) {
    throw new BrokenText();
  }
  const objects = documents.filter((document) => !isList(document) && isObject(document));
  const lists = documents.filter(isList).map(listBatch);
  return objects.length > 0 ? [...lists, { objects, alone: objects.length === 1 }] : lists;
}
