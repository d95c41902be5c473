import { CORE_SCHEMA, load, Type } from 'js-yaml';
import { isRecord } from '../../core/cluster/shape';
import { BrokenText, checkAliases, checkDepth, checkObjectSize, MAX_DEPTH } from './limits';
import type { DocumentSink, Splitter } from './splitter';

const merge = new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (data) => data === '<<' });
/** Timestamps stay text, and the last of two equal keys wins. */
const OPTIONS = { schema: CORE_SCHEMA.extend({ implicit: [merge] }), json: true, maxDepth: MAX_DEPTH };

const GROUP_CHARACTERS = 64 * 1024;
/** A later item may refer to an anchor, so such items are parsed together, up to this size. */
const ANCHORED_GROUP_CHARACTERS = 16 * 2 ** 20;
const ANCHOR = /[:-] &[\w-]+(?: |$)/;

/** js-yaml is many times as fast as the parser of manifests, which has to keep positions. */
function parseYaml(text: string): unknown {
  let value: unknown;
  try {
    value = load(text, OPTIONS);
  } catch (error) {
    const tooDeep = isRecord(error) && String(error.reason).includes('maxDepth');
    if (tooDeep) checkDepth(Infinity);
    throw new BrokenText();
  }
  checkAliases(value, text.length);
  return value;
}

/** A web page or a chat gives no-break spaces for those that indent a line or follow its key. A value keeps its own. */
function withPlainSpaces(line: string): string {
  if (!line.includes('\u00a0')) return line;
  return line.replace(/^[ \u00a0-]*(?:\w[\w./-]*:\u00a0)?/, (lead) => lead.replaceAll('\u00a0', ' '));
}

/** kubectl sorts keys, so a saved pod that ends before `status.phase` has lost its end. */
function isCutPod(document: unknown): boolean {
  if (!isRecord(document) || document.kind !== 'Pod' || !isRecord(document.metadata)) return false;
  const { metadata, status } = document;
  return Boolean(metadata.uid && metadata.resourceVersion) && !(isRecord(status) && status.phase);
}

/** Cuts by indentation, as the items of a list start their lines with a dash. */
export class YamlSplitter implements Splitter {
  private rest = '';
  /** The document so far, without its items. */
  private frame = '';
  private hasVersion = false;
  /** Set within the items. `dash` is how the first line of each begins. */
  private items?: { head: unknown; dash?: string; group: string; anchored?: boolean };
  private last: unknown;

  constructor(private readonly sink: DocumentSink) {}

  push(text: string): void {
    const lines = text.split(/[\r\n]/);
    lines[0] = this.rest + (lines[0] ?? '');
    this.rest = lines.pop() ?? '';
    for (const line of lines) this.read(line);
    checkObjectSize(this.rest.length + this.frame.length + (this.items?.group.length ?? 0));
  }

  end(): void {
    if (this.rest) this.read(this.rest);
    this.endDocument();
    if (isCutPod(this.last)) throw new BrokenText();
  }

  private read(whole: string): void {
    const line = withPlainSpaces(whole.startsWith('\ufeff') ? whole.slice(1) : whole);
    const { items } = this;
    if (items && /^(?:[\s#]|-(?:\s|$)|$)/.test(line)) {
      items.dash ??= /^ *-/.exec(line)?.[0];
      const full = items.group.length > (items.anchored ? ANCHORED_GROUP_CHARACTERS : GROUP_CHARACTERS);
      if (full && items.dash && line.startsWith(items.dash)) this.endGroup();
      items.anchored ||= line.includes('&') && ANCHOR.test(line);
      items.group += `${line}\n`;
      return;
    }
    this.endItems();
    if (/^(?:---|\.\.\.)(?:\s|$)|^```|^%YAML |^Cluster info dumped to /.test(line)) {
      this.endDocument();
      if (line.startsWith('---')) this.frame = `${line}\n`;
    } else if (/^items:\s*(?:#.*)?$/.test(line)) {
      this.items = { head: parseYaml(this.frame), group: '' };
      this.frame += 'items: []\n';
    } else {
      const isVersion = line.startsWith('apiVersion:');
      // Output that was appended with `>>` has no `---` before it.
      if (isVersion && this.hasVersion) this.endDocument();
      this.hasVersion ||= isVersion;
      this.frame += `${line}\n`;
    }
  }

  private endGroup(): void {
    if (!this.items) return;
    const group = parseYaml(this.items.group);
    Object.assign(this.items, { group: '', anchored: false });
    for (const item of Array.isArray(group) ? group : []) this.sink.item(JSON.stringify(item), this.items.head);
  }

  private endItems(): void {
    this.endGroup();
    this.items = undefined;
  }

  private endDocument(): void {
    this.endItems();
    const document = parseYaml(this.frame);
    [this.frame, this.hasVersion] = ['', false];
    if (isRecord(document)) this.sink.document((this.last = document));
  }
}
