import { isMeant, KNOWN_RESOURCES, nameOf } from '../resource';

/**
 * What a terminal or a Markdown page shows around the output of `kubectl`. A `remark` may fall in the middle of an
 * output, and each of the others ends one.
 */
export type Chatter = 'prompt' | 'fence' | 'failure' | 'remark';

/** What stands before a prompt's sign: a user, a host, a folder, a branch. It has no quote and is no YAML key. */
const LEAD = /(?![\w./-]+:\s|[\s#{}\]-])(?:[^\s"',{}]{1,200} {1,2}){0,8}[^\s"',{}]{0,200}?/.source;
const COMMAND = /(?:kubectl|oc|k)(?:\.exe)? +(?:-|get |describe |logs |cluster-info)/.source;
const PROMPTS = [
  // sh, zsh, fish and PowerShell, with the usual themes.
  `${LEAD}[$%#>❯›»λ](?:\\s|$)`,
  '[➜❯λ] ',
  // cmd puts no space after its sign.
  '[A-Za-z]:\\\\[^>]{0,260}>',
  // A command with no prompt, as `set -x` shows it, or after a prompt that is not known here.
  `(?:${LEAD} )?${COMMAND}`,
  '\\^C',
];
/** PowerShell puts the program's name before what it wrote to standard error. */
const STANDARD_ERROR = /(?:kubectl(?:\.exe)? : )?/.source;

const FORMS: [Chatter, RegExp][] = [
  ['fence', /^(?:```|~~~)/],
  [
    'failure',
    new RegExp(
      `^${STANDARD_ERROR}(?:Error from server\\b|error: |Unable to connect to the server|The connection to the server |Server returned an unexpected response)`,
    ),
  ],
  [
    'remark',
    new RegExp(
      `^${STANDARD_ERROR}(?:(?:Warning|WARNING): |[IWEF]\\d{4} \\d\\d:|No resources found|Cluster info dumped to )`,
    ),
  ],
  // Root's prompt is also a comment, which must not end a document.
  ['remark', /^#(?:\s|$)/],
  ['prompt', new RegExp(`^(?:${PROMPTS.join('|')})`)],
];

export function chatterIn(line: string): Chatter | undefined {
  return FORMS.find(([, form]) => form.test(line))?.[0];
}

/** What a failed command did not save. With no resource, it may be anything. */
export interface Missed {
  resource?: string;
  namespace?: string;
}

const FORBIDDEN = /cannot (\w+) resource "([^"]+)" in API group "([^"]*)"(?: in the namespace "([^"]+)")?/;
/** These are answers: there is no such object or kind, or the container has no log yet. */
const ANSWERS = /\((?:NotFound|BadRequest)\)|doesn't have a resource type/;

/** Goes by a refusal's own words, or else by the command at the last prompt. */
export function missedBy(failure: string, prompt = ''): Missed[] {
  const [, verb, plural = '', group, namespace] = FORBIDDEN.exec(failure) ?? [];
  if (verb) return /^(get|list)$/.test(verb) ? [{ resource: group ? `${plural}.${group}` : plural, namespace }] : [];
  if (ANSWERS.test(failure) || /\s(?:logs|exec|top|apply|create|delete|version)(?:\s|$)/.test(prompt)) return [];
  // Any program may have written this into its log.
  if (/^error: (?!You must be logged in)/.test(failure) && !/\s(?:get|describe|cluster-info) /.test(prompt)) return [];
  const asked = /\s(?:get|describe) +([a-z][\w.,-]*)/i.exec(prompt)?.[1]?.split(',') ?? [];
  const known = asked.map((kind) => KNOWN_RESOURCES.find((resource) => isMeant(resource, { kind })));
  return known.length > 0 ? known.map((resource) => ({ resource: resource && nameOf(resource) })) : [{}];
}
