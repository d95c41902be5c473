import { groupOf } from '../cluster/kinds';
import type { Ref } from '../cluster/ref';
import { isRecord } from '../cluster/shape';
import type { Origin, RawObject } from '../cluster/source';
import type { Step } from './fix';
import { shellWord } from './shell';

/** `deployment/trainer`. As one word that starts with the kind, a name can never be read as a flag. */
export function resourceWord({ kind, name, apiVersion }: Ref): string {
  const group = groupOf(apiVersion ?? '');
  return `${kind.toLowerCase()}${group && `.${group}`}/${name}`;
}

/** A `kubectl` line that can only reach the cluster that was diagnosed. */
export function kubectl(origin: Origin, namespace: string | undefined, args: string[]): string {
  const aim = [
    ...(origin.type === 'live' && origin.kubeconfig ? ['--kubeconfig', origin.kubeconfig] : []),
    ...(origin.type === 'live' ? ['--context', origin.context] : []),
    ...(namespace ? ['-n', namespace] : []),
  ];
  return ['kubectl', ...aim, ...args].map(shellWord).join(' ');
}

/**
 * The copy gets a new name each time, so that running the line again cannot overwrite it. The old object goes only
 * once the copy is written and the patch has applied to it.
 */
function recreate(origin: Origin, target: Ref, patch: RawObject): string {
  const run = (...args: string[]): string => kubectl(origin, target.namespace, args);
  const stem = `./${target.kind.toLowerCase()}-${target.name.replace(/[^\w.-]/g, '_')}`;
  return [
    `copy=$(mktemp ${stem}.backup.XXXXXX)`,
    `${run('get', resourceWord(target), '-o', 'yaml')} > "$copy"`,
    `${run('patch', '--local', '-o', 'yaml', '-p', JSON.stringify(patch))} -f "$copy" > "$copy.new"`,
    `${run('replace', '--force')} -f "$copy.new"`,
  ].join(' && ');
}

function stepCommand(step: Step, origin: Origin): string | undefined {
  const onNode = (verb: string, name: string, ...args: string[]): string =>
    kubectl(origin, undefined, [verb, resourceWord({ kind: 'Node', name }), ...args]);
  switch (step.action) {
    case 'patch': {
      const { target, patch } = step;
      const type = patch.type === 'strategic' ? [] : ['--type', patch.type];
      const args = ['patch', resourceWord(target), ...type, '-p', JSON.stringify(patch.body)];
      return kubectl(origin, target.namespace, args);
    }
    case 'create': {
      const { namespace } = isRecord(step.object.metadata) ? step.object.metadata : {};
      const create = kubectl(origin, typeof namespace === 'string' ? namespace : undefined, ['create', '-f', '-']);
      return `printf '%s' ${shellWord(JSON.stringify(step.object))} | ${create}`;
    }
    case 'recreate':
      return recreate(origin, step.target, step.patch);
    case 'delete':
      return kubectl(origin, step.target.namespace, ['delete', resourceWord(step.target), '--ignore-not-found']);
    case 'cordon':
    case 'uncordon':
      return onNode(step.action, step.node);
    case 'label': {
      const labels = Object.entries(step.labels).map(([key, value]) =>
        value === null ? `${key}-` : `${key}=${value}`,
      );
      return onNode('label', step.node, '--overwrite', '--', ...labels);
    }
    case 'untaint':
      // `kubectl taint` does not take the form `node/NAME`.
      return kubectl(origin, undefined, ['taint', '--', 'node', step.node, `${step.key}:${step.effect}-`]);
    case 'inspect':
      return kubectl(origin, step.namespace, step.args);
    case 'host':
    case 'advice':
      return undefined;
  }
}

/** The steps that `kubectl` can do, as one line for a POSIX shell that stops at the first failure. */
export function commandFor(steps: readonly Step[], origin: Origin): string | undefined {
  const commands = steps.flatMap((step) => stepCommand(step, origin) ?? []);
  return commands.length > 0 ? commands.join(' && ') : undefined;
}
