import type { Pause } from '../cluster/pause';
import { isRecord } from '../cluster/shape';
import { Aliases } from './aliases';
import { mapEntries, type Entry, type Snapshot } from './format';

/** What a string is. A `fixed` one stays; the words of a `public` one stay wherever they occur. */
type Role = 'name' | 'text' | 'public' | 'fixed';
type Visit = (text: string, role: Role) => string;

const ENTRIES_BETWEEN_PAUSES = 2000;

const LABEL_MAPS = /^(labels|matchLabels|nodeSelector|nodeLabels|annotations|flavors)$/;
const TEXT_FIELDS = /^(message|why|what|expression)$/;
const FIXED_FIELDS = /^(kind|apiVersion|resourceVersion|seen|resource|medium|\w+Version|osImage|architecture)$/;
/** A time, a quantity, or one of the API's own words, which no name can be as it starts with a capital. */
const NO_NAME = /^(\d{4}-\d\d-\d\dT[\d:.+Z-]+|[\d.]+(e\d+|[a-zA-Z]i?|%)?|[A-Z][A-Za-z]*)$/;

const PUBLIC_KEY =
  /^(?!node-role\.|node-restriction\.|queue\.|feature\.node\.kubernetes\.io\/custom)([\w.-]+\.)?(kubernetes\.io|k8s\.io|x-k8s\.io|nvidia\.com|amd\.com|intel\.com|google\.com|gke\.io|azure\.com|amazonaws\.com|k8s\.aws|karpenter\.sh|volcano\.sh|kubeflow\.org|ray\.io|hami\.io|run\.ai)\/[\w.-]+$/;
/** The labels whose values describe hardware and its software. */
const DESCRIBES_HARDWARE =
  /^(nvidia|amd)\.com\/(?!.*(config$|clique|serial|uuid))|^(?!kubernetes\.io\/config).*(accelerator|instance-(type|gpu-\w+)|kubernetes\.io\/(arch|os))$/;
const HARDWARE_ATTRIBUTE = /^(productName|brand|architecture|type|profile|model|family|\w+Version)$/;
const PUBLIC_IMAGE =
  /^(docker\.io\/)?(nvcr\.io\/nvidia|nvidia|rocm|intel|projecthami|volcanosh|registry\.k8s\.io|gke\.gcr\.io)\//;

/** Where free text names something that may be in no object. The first group is the name. */
const NAMED_IN_TEXT = [
  /(?:https?|s3a?|gs|tcp|grpc|nfs|ssh|oci|postgres(?:ql)?|redis|mongodb):\/\/(?:\[redacted\]@)?([\w.-]+)/g,
  /(?<![\w.-])([\w.+-]{1,64}@[a-z][\w-]{0,63}\.[\w.-]+)/gi,
  /(?<![\w.-])([\w.-]{1,200}\.(?:com|net|org|io|ai|edu|gov|cloud|dev|internal|local|lan|corp|svc))(?![\w(])/g,
  /\/(?:home|Users)\/([\w.-]+)/g,
  /\b(?:User|user|context|lookup|[Hh]ost(?:name)?)(?: ?[:=] ?"?| "|(?<=lookup) )([\w.@:-]+)/g,
  /serial(?:[ _]?(?:number|no))?["\s]{0,40}[:=]["\s]{0,4}(\w{6,})/gi,
  /^(?:\w{3} [ \d]\d [\d:]{8}|\d{4}-[\d:.T+-]{15,30}) ([\w.-]+) [\w.-]+(?:\[\d+\])?: /gm,
  /(?<![\w.-])([\w.-]{1,200}):\d+:\d+ \[\d+\] /g,
];
/** Kubernetes quotes the names in its messages, also those of Secrets and of objects that are gone. */
const QUOTED_NAME = /"([a-z0-9][\w./:@-]*)\\?"/g;

const keyRole = (key: string): Role => (PUBLIC_KEY.test(key) ? 'public' : 'name');

function labelRole(key: string, value: string): Role {
  if (/^\d+$/.test(value) && !/serial|account|hash|id$/i.test(key)) return 'text';
  return DESCRIBES_HARDWARE.test(key) ? 'public' : 'name';
}

/** A field that nobody has thought of is taken for a name. */
function roleOf(value: string, field: string, holder: Record<string, unknown>, above: string): Role {
  if (TEXT_FIELDS.test(field)) return 'text';
  if (field === 'value' || field === 'values') {
    if (typeof holder.key === 'string') return labelRole(holder.key, value);
    return NO_NAME.test(value) ? 'fixed' : 'name';
  }
  if (/^(type|reason)$/.test(field) && !/[./]/.test(value)) return 'fixed';
  if (field === 'string') return HARDWARE_ATTRIBUTE.test(above) ? 'public' : 'name';
  if (field === 'image') return PUBLIC_IMAGE.test(value) ? 'public' : 'name';
  if (/^(key|name|namespace|pod|\w+Name)$/.test(field)) return keyRole(value);
  return FIXED_FIELDS.test(field) || NO_NAME.test(value) ? 'fixed' : keyRole(value);
}

function rewrite(record: Record<string, unknown>, visit: Visit, above = ''): Record<string, unknown> {
  const copy: Record<string, unknown> = {};
  const holdsLabels = LABEL_MAPS.test(above);
  for (const field in record) {
    const value = record[field];
    const isLabel = holdsLabels && typeof value === 'string';
    const change = (item: unknown): unknown => {
      if (typeof item === 'string') {
        return visit(item, isLabel ? labelRole(field, item) : roleOf(item, field, record, above));
      }
      if (Array.isArray(item)) return item.map(change);
      return isRecord(item) ? rewrite(item, visit, field) : item;
    };
    if (above === 'attributes' && !field.includes('/')) visit(field, 'public');
    copy[isLabel || /[./]/.test(field) ? visit(field, keyRole(field)) : field] = change(value);
  }
  return copy;
}

function rewriteEntry(entry: Entry, visit: Visit, visitLog: (text: string) => string): Entry {
  const part = <T extends object>(value: T): T => rewrite(value as Record<string, unknown>, visit) as T;
  if (entry.type === 'item') return { ...entry, object: part(entry.object) };
  if (entry.type === 'list') return { ...part(entry), type: entry.type };
  const { type, reading } = entry;
  const log = reading.state === 'found' ? reading.value : undefined;
  const rewritten = typeof log === 'string' ? { value: visitLog(log) } : part(reading);
  const subject = type === 'log' ? { log: part(entry.log) } : { ref: part(entry.ref) };
  return { type, ...subject, reading: { ...rewritten, state: reading.state } } as Entry;
}

/** Replaces names, addresses and images throughout. It reads all once first, as a log may name what comes later. */
export async function anonymize({ header, entries }: Snapshot, pause?: Pause): Promise<Snapshot> {
  const aliases = new Aliases();
  const learnFrom = (text: string, patterns = NAMED_IN_TEXT): string => {
    for (const pattern of patterns) for (const [, name = ''] of text.matchAll(pattern)) aliases.hide(name);
    return text;
  };
  const known = { name: new Set<string>(), text: new Set<string>(), public: new Set<string>() };
  const learn: Visit = (text, role) => {
    if (role === 'fixed' || known[role].has(text)) return text;
    known[role].add(text);
    if (role === 'name') aliases.hide(text);
    else if (role === 'public') aliases.spare(text);
    else learnFrom(text, [...NAMED_IN_TEXT, QUOTED_NAME]);
    return text;
  };
  aliases.hide(header.defaultNamespace);
  let count = 0;
  for (const entry of entries) {
    rewriteEntry(entry, learn, learnFrom);
    if (entry.type === 'log' || ++count % ENTRIES_BETWEEN_PAUSES === 0) await pause?.();
  }

  const replace = (text: string): string => aliases.replace(text);
  const visit: Visit = (text, role) => (role === 'fixed' || role === 'public' ? text : replace(text));
  return {
    header: { ...header, defaultNamespace: replace(header.defaultNamespace), anonymized: true },
    entries: mapEntries(entries, (entry) => rewriteEntry(entry, visit, replace)),
  };
}
