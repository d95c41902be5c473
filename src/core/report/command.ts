import { groupOf } from '../cluster/kinds';
import type { Ref } from '../cluster/ref';
import { isRecord } from '../cluster/shape';
import type { Origin, RawObject } from '../cluster/source';
import type { Step } from './fix';
import { POSIX, type Shell } from './shell';

/** `deployment/trainer`. As one word that starts with the kind, a name can never be read as a flag. */
export function resourceWord({ kind, name, apiVersion }: Ref): string {
  const group = groupOf(apiVersion ?? '');
  return `${kind.toLowerCase()}${group && `.${group}`}/${name}`;
}

/** A `kubectl` line that can only reach the cluster that was diagnosed. */
export function kubectl(origin: Origin, namespace: string | undefined, args: string[], shell = POSIX): string {
  const aim = [
    ...(origin.type === 'live' && origin.kubeconfig ? ['--kubeconfig', origin.kubeconfig] : []),
    ...(origin.type === 'live' ? ['--context', origin.context] : []),
    ...(namespace ? ['-n', namespace] : []),
  ];
  return ['kubectl', ...aim, ...args].map(shell.word).join(' ');
}

/**
 * The copy gets a new name each time, so that running the line again cannot overwrite it. The old object goes only
 * once the copy is written and the patch has applied to it.
 */
function recreate(origin: Origin, target: Ref, patch: RawObject, shell: Shell): string[] {
  const run = (...args: string[]): string => kubectl(origin, target.namespace, args, shell);
  const stem = `${target.kind.toLowerCase()}-${target.name}`.replace(/[^\w.-]/g, '_');
  const { before, flag } = shell.patch(JSON.stringify(patch));
  return [
    ...shell.newCopy(`./${stem}.backup`),
    `${run('get', resourceWord(target), '-o', 'yaml')} > "$copy"`,
    ...before,
    `${run('patch', '--local', '-o', 'yaml')} ${flag} -f "$copy" > "$copy.new"`,
    `${run('replace', '--force')} -f "$copy.new"`,
  ];
}

function stepCommands(step: Step, origin: Origin, shell: Shell): string[] {
  const run = (namespace: string | undefined, ...args: string[]): string => kubectl(origin, namespace, args, shell);
  const onNode = (verb: string, name: string, ...args: string[]): string =>
    run(undefined, verb, resourceWord({ kind: 'Node', name }), ...args);
  switch (step.action) {
    case 'patch': {
      const { target, patch } = step;
      const type = patch.type === 'strategic' ? [] : ['--type', patch.type];
      const { before, flag } = shell.patch(JSON.stringify(patch.body));
      return [...before, `${run(target.namespace, 'patch', resourceWord(target), ...type)} ${flag}`];
    }
    case 'create': {
      const { namespace } = isRecord(step.object.metadata) ? step.object.metadata : {};
      const create = run(typeof namespace === 'string' ? namespace : undefined, 'create', '-f', '-');
      return [shell.feed(JSON.stringify(step.object), create)];
    }
    case 'recreate':
      return recreate(origin, step.target, step.patch, shell);
    case 'delete':
      return [run(step.target.namespace, 'delete', resourceWord(step.target), '--ignore-not-found')];
    case 'cordon':
    case 'uncordon':
      return [onNode(step.action, step.node)];
    case 'label': {
      const labels = Object.entries(step.labels).map(([key, value]) =>
        value === null ? `${key}-` : `${key}=${value}`,
      );
      return [onNode('label', step.node, '--overwrite', '--', ...labels)];
    }
    case 'untaint':
      // `kubectl taint` does not take the form `node/NAME`.
      return [run(undefined, 'taint', '--', 'node', step.node, `${step.key}:${step.effect}-`)];
    case 'inspect':
      return [run(step.namespace, ...step.args)];
    case 'host':
    case 'advice':
      return [];
  }
}

/**
 * The steps that `kubectl` can do, as one line that stops at the first failure. Undefined if there are none, or if the
 * shell would change one of their words.
 */
export function commandFor(steps: readonly Step[], origin: Origin, shell = POSIX): string | undefined {
  const words: string[] = [];
  const word = (text: string): string => {
    words.push(text);
    return shell.word(text);
  };
  const commands = steps.flatMap((step) => stepCommands(step, origin, { ...shell, word }));
  return commands.length > 0 && words.every(shell.carries) ? shell.chain(commands) : undefined;
}
