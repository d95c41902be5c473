import { remadeKinds } from '../cluster/injected';
import { changeIn, templatePatchOf, type Guarded, type RecreateStep } from './fix';
import { shellWord } from './shell';

/*
 * The POSIX commands of the steps that could lose something. They do with `kubectl` alone what `src/actions/apply`
 * does, in a subshell, and quote every variable, since zsh does not split them and other shells do.
 */

const json = (value: unknown): string => shellWord(JSON.stringify(value));
const all = (...commands: (string | false | undefined)[]): string => commands.filter(Boolean).join(' && ');
const aimAt = (kubectl: string): string => `_k() { ${kubectl} "$@"; }`;
const localPatch = (patch: unknown, output = 'json'): string => `_k patch --local -f - -o ${output} -p ${json(patch)}`;

/** Stops unless the server admits what `manifest` prints, or refuses it with one of the `harmless` phrases. */
function ask(manifest: string, ...harmless: (string | undefined)[]): string {
  const patterns = harmless.flatMap((phrase) => (phrase ? `*${shellWord(phrase)}*` : [])).join('|');
  const stop = `printf '%s\\n' "$why" 'Nothing was deleted.' >&2; exit 1`;
  return `{ why=$(${manifest} | _k create --dry-run=server -f - 2>&1) || case $why in ${patterns}) ;; *) ${stop};; esac; }`;
}

const FULL_QUOTA = 'exceeded quota';

/** Someone who may change a workload may still not create pods, and then the server cannot be asked. */
function askForPod(workload: string, { trial, freesQuota }: Guarded): string | undefined {
  if (!trial) return undefined;
  const template = localPatch(templatePatchOf(trial.owner.kind, trial.template), "'jsonpath={.spec.template}'");
  const pod = `${workload} | ${template} | sed 's/^{/{"apiVersion":"v1","kind":"Pod",/'`;
  return ask(pod, 'cannot create resource', freesQuota && FULL_QUOTA);
}

/** Fails if the server would refuse a pod of `owner` once that has the patch. */
export function trialScript(step: Guarded, owner: string, kubectl: string, patch?: unknown): string {
  const read = `_k get ${shellWord(owner)} -o json`;
  return all(aimAt(kubectl), askForPod(patch ? `${read} | ${localPatch(patch)}` : read, step));
}

/** A line for each object that the uid owns: `KIND.VERSION.GROUP/NAME OWNERS`. Kinds that may not be listed are passed over. */
const LIST_OWNED = [
  `kinds=$(_k api-resources --namespaced --verbs=list -o name 2>/dev/null | grep -Evx 'secrets|events.*' | paste -sd, -)`,
  `owned=$(_k get "$kinds" -o 'jsonpath={range .items[*]}{.kind} {.apiVersion} {.metadata.name} {.metadata.ownerReferences}{"\\n"}{end}' 2>/dev/null` +
    ` | sed -En "/$uid/s|^([^ ]+) (([^ ]+)/)?([^ ]+) ([-a-z0-9.]+ )|\\1.\\4.\\3/\\5|p")`,
];

const each = (lines: string, command: string): string =>
  `printf '%s\\n' "${lines}" | while read -r it owners; do [ -z "$it" ] || ${command}; done`;

/**
 * Deletes an object and creates it again. The deletion orphans what the object owns, so that nothing goes by accident;
 * its pods are then deleted, and the rest is given to the new object. If that is refused, the original comes back.
 */
export function recreateScript(step: RecreateStep, resource: string, kubectl: string): string {
  const { target, reset = {}, trial, freesQuota } = step;
  const name = shellWord(resource);
  const stem = `${target.kind.toLowerCase()}-${target.name}`.replace(/[^\w.-]/g, '_');
  const remade = `'^(${remadeKinds(target.kind).join('|')})[.]'`;
  const uidOf = `_k get ${name} -o 'jsonpath={.metadata.uid}'`;
  const printNew = `printf '%s' "$new"`;
  const orphan = `_k delete ${name} --cascade=orphan --wait=false`;
  const keptNames = `"$(printf '%s\\n' "$kept" | cut -d' ' -f1 | paste -sd' ' -)"`;
  const release = `printf "%s patch %s --type merge -p 'metadata: {ownerReferences: null}' && " ${shellWord(kubectl)} ${keptNames}`;
  const owners = `$(printf '%s' "$owners" | sed "s/$uid/$now/")`;
  // The quota that the old object held is free a moment after it has gone.
  const create = (manifest: string): string =>
    `for try in 1 2 3; do ${manifest} | _k create -f - && break; sleep $try; false; done`;
  return all(
    aimAt(kubectl),
    `uid=$(${uidOf})`,
    `copy=$(mktemp ./${stem}.backup.XXXXXX)`,
    `_k get ${name} -o json | ${localPatch(reset, 'yaml')} > "$copy"`,
    `new=$(${localPatch(changeIn(step))} < "$copy")`,
    // The server finds the name taken only after admission and validation, so that answer is a pass.
    ask(printNew, '(AlreadyExists)', trial || freesQuota ? FULL_QUOTA : undefined),
    askForPod(printNew, step),
    ...LIST_OWNED,
    `kept=$(printf '%s\\n' "$owned" | sed -E /${remade}/d)`,
    `printf 'To get the original back, run: '`,
    `{ [ -z "$kept" ] || ${release}; }`,
    `printf '%s replace --force -f %s\\n' ${shellWord(kubectl)} "$copy"`,
    `{ ${orphan} || ${orphan} --ignore-not-found; }`,
    `{ ${[
      each(`$(printf '%s\\n' "$owned" | grep -E ${remade})`, '_k delete "$it" --ignore-not-found --wait=false'),
      target.kind === 'Job' && `_k delete pods -l "controller-uid=$uid" --wait=false >/dev/null`,
      `_k wait --for=delete ${name} --timeout=10m`,
      create(printNew),
      'rc=$?',
      `[ $rc = 0 ] || ${create('cat "$copy"')}`,
      `now=$(${uidOf})`,
      `[ "\${now:-$uid}" = "$uid" ] || ${each('$kept', `_k patch "$it" --type merge -p "{\\"metadata\\":{\\"ownerReferences\\":${owners}}}"`)}`,
      'exit $rc',
    ]
      .filter(Boolean)
      .join('; ')}; }`,
  );
}
