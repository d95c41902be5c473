import { isRecord } from '../cluster/shape';
import type { Report } from './report';

export const MASK = '[redacted]';

// Logs are hostile input. Each pattern here starts at a fixed word and then either matches what it scans or scans a
// bounded length, so that the time stays linear.

/** Keys that show by their form what they are. */
const KEY_FORMS = [
  /eyJ[\w-]{8,}(?:\.[\w-]*){0,4}/,
  /(?:hf|api_org)_[A-Za-z0-9]{30,}/,
  /sk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,}[\w-]*)/,
  /[sr]k_(?:live|test)_\w{16,}/,
  /(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}/,
  /(?:gh[pousr]_|github_pat_|wandb_v1_|dckr_pat_|gsk_|dop_v1_)\w{20,}/,
  /(?:glpat-|nvapi-|xox[abeprs]-|GOCSPX-|pypi-AgE|AIza|hvs\.)[\w-]{20,}/,
  /ya29\.[\w.-]{20,}/,
];
const KNOWN_KEY = new RegExp(`(?<![A-Za-z0-9])(?:${KEY_FORMS.map(({ source }) => source).join('|')})`, 'g');

const SECRET_NAME =
  /pass(?:word|wd|phrase)|[_;](?:pwd|pass)|secret|token|credentials?|authorization|_auth|"auth|cookie|dockerconfigjson|(?:api|access|secret|private|account|client|license|encryption|signing|master|subscription|wandb)[_.-]?key(?:[_-]?(?:id|data))?/
    .source;
const QUOTED = /\\"(?:[^\\\n]|\\(?!")){0,4096}|"(?:[^"\\\n]|\\.){0,4096}|'[^'\n]{0,4096}/.source;
const VALUE = `(${QUOTED}|[^\\s"']+)`;

/** `NAME=value`, `name: value` and `"name": "value"`. The name must end there: `max_tokens` is no secret. */
const PAIR = new RegExp(`(${SECRET_NAME})(\\\\?["']?\\]?[ \\t]{0,40}(?:=>|:=|==?|:)[ \\t]{0,40})${VALUE}`, 'gi');
const FLAG = new RegExp(`(--[\\w-]{0,30}?(?:${SECRET_NAME})(?: {1,8}|["'], ?))(?!-)${VALUE}`, 'gi');
/** An entry of a container's `env`, as a webhook's refusal may quote it. */
const VARIABLE = new RegExp(`((?:${SECRET_NAME})\\\\?"?,?\\s{0,40}\\\\?"?value\\\\?"?: ?)${VALUE}`, 'gi');

/** In each, the first group stays and the rest is the secret. */
const AFTER_LEAD = [
  /(\bbearer )(?![a-z]{1,15}\b(?![\w.~+/=-]{2})|realm=|error=)[\w.~+/=-]{8,}/gi,
  /(authorization\\?["']?[:=] ?\\?["'[]{0,2}(?:basic|bearer|token|apikey|negotiate) )[\w.~+/=-]+/gi,
  /(:\/\/)[^\s/:@"']{0,256}:[^\s/"']{1,2048}(?=@(?!sha256:))/g,
  /(:\/\/)[\w.~%-]{16,256}(?=@)/g,
  /((?:[?&;]|\\u0026)(?:[\w-]{0,20}signature|sig|key|code|jwt|auth|sas)=)[^\s&"'\\]+/gi,
  /(\bwandb(?: login|\.login\(key=|: Appending key)[^\n]{0,40}?)(?:local-)?\b[0-9a-f]{40}\b/g,
  /(hooks\.slack\.com\/services\/)[\w/]+/g,
  /(\b(?:docker|podman|registry) login [^\n]{0,200}?-p )\S+/g,
  /(\bcurl [^\n]{0,200}?(?:-u|--user) ["']?)[^\s:]{1,100}:[^\s"']+/g,
  /(\bcookie: )[\w.-]{1,100}=[^\n"]+/gi,
];

const PEM = /(-----BEGIN [A-Z0-9 ]{1,40}-----)([^]*?)(?=(-----END )|-----|$)/g;
/** A line from the middle of a PEM block, where an excerpt or a log's tail has lost the start. */
const PEM_LINE = /(?<!\S)(?=\S{0,63}[a-z])(?=\S{0,63}[A-Z])(?=\S{0,63}\d)[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?$/gm;

const NO_SECRET = /^(?:$|\[redacted\]|\*+$|\$[{(]|<[\w/| -]*>|(?:true|false|none|null|nil)\b[,;)}]*$|[{[]$)/i;
const SCHEME = /^(?:basic|bearer|token|apikey|negotiate)(?: \[redacted\]|$)/i;
const STARTS_ERROR = /^(?:not|no|secrets?|failed|error|invalid|permission|object|is|the|open|cannot|unable):?$/i;

function masked(value: string): string {
  const quote = /^\\?["']/.exec(value)?.[0] ?? '';
  const inner = value.slice(quote.length);
  return NO_SECRET.test(inner) || SCHEME.test(inner) ? value : `${quote}${MASK}`;
}

/** Errors are chained with colons, as in `failed to fetch token: unexpected status`. */
function isProse(name: string, separator: string, value: string, next: string): boolean {
  if (separator.includes('=') || /^\\?["']/.test(value)) return false;
  const isPassword = /pass|pwd/i.test(name);
  if (separator === ':') return !isPassword && (value.length < 16 || value.includes('@sha256:'));
  if (STARTS_ERROR.test(value)) return true;
  return !isPassword && (/^(?:[A-Z]?[a-z]{1,15}|EOF|\w{1,8}:)$/.test(value) || (/^\d{3}$/.test(value) && next === ' '));
}

function maskPairs(text: string): string {
  const pair = new RegExp(PAIR);
  let [result, done] = ['', 0];
  for (let match = pair.exec(text); match; match = pair.exec(text)) {
    const [, name = '', separator = '', value = ''] = match;
    const start = pair.lastIndex - value.length;
    if (isProse(name, separator, value, text.charAt(pair.lastIndex)) || masked(value) === value) {
      // A short word that stays may be the name of the next pair.
      if (value.length < 64) pair.lastIndex = start;
      continue;
    }
    result += text.slice(done, start) + masked(value);
    done = pair.lastIndex;
  }
  return result + text.slice(done);
}

function maskPem(_block: string, opening: string, body: string, closed?: string): string {
  return opening + body.replace(closed ? /[^\r\n]+/g : /[A-Za-z0-9+/=]{40,}/g, MASK);
}

/** Masks tokens, keys and passwords. Every line stays where it was. */
export function redact(text: string): string {
  let result = text.replace(PEM, maskPem).replace(PEM_LINE, MASK).replace(KNOWN_KEY, MASK);
  for (const pattern of AFTER_LEAD) result = result.replace(pattern, `$1${MASK}`);
  for (const pattern of [FLAG, VARIABLE]) {
    result = result.replace(pattern, (_all, lead: string, value: string) => lead + masked(value));
  }
  return maskPairs(result);
}

/** These are built from names, never from logs or messages, and a command would stop working if masked. */
const VERBATIM = new Set(['command', 'subject', 'owner', 'log', 'nodes']);

function redactDeep(value: unknown): unknown {
  if (typeof value === 'string') return redact(value);
  if (Array.isArray(value)) return value.map(redactDeep);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => {
      if (key === 'steps' && Array.isArray(field)) return [key, field.map(redactAdvice)];
      return [key, VERBATIM.has(key) ? field : redactDeep(field)];
    }),
  );
}

function redactAdvice(step: unknown): unknown {
  return isRecord(step) && typeof step.text === 'string' ? { ...step, text: redact(step.text) } : step;
}

/** A copy of a report that is fit to leave the machine. Its commands stay intact. */
export function redactReport(report: Report): Report {
  return redactDeep(report) as Report;
}
