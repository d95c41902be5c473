import { t } from '@vscode/l10n';
import type { Pod } from '../../cluster/objects/pod';
import { templateOf } from '../../cluster/owners';
import type { Fix } from '../../report/fix';
import type { Finding } from '../../report/report';
import { advice, harmless, inspect } from '../../report/steps';
import { nearSpelling } from '../../report/words';
import { analyzeText } from '../../signatures/scanner';
import { specFix } from '../fixes/spec-fix';
import { inquiredClassNeed } from '../supply/runtime-class';
import type { CreationCase, CreationCheck } from './refusal';

function setClass({ owners }: CreationCase, pod: Pod, title: string, runtimeClassName?: string): Fix {
  const fix = specFix({ pod, owners }, title, (spec) => ({ ...spec, runtimeClassName }));
  // The pod stands in for those that were never made, so there is none to delete.
  return { ...fix, steps: fix.steps.filter(({ action }) => action !== 'delete') };
}

function createClass(name: string): Fix {
  const object = { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name }, handler: name };
  const text = t(
    "A class is only a name: the pods start only if the nodes' container runtime has a handler {0}.",
    name,
  );
  return {
    title: t('Create the RuntimeClass {0}', name),
    steps: [{ action: 'create', object }],
    risk: { level: 'low', text },
  };
}

export const classMissing: CreationCheck = async (subject) => {
  const { inquiry, owners, refusal } = subject;
  if (analyzeText(refusal.text).causes[0]?.code !== 'runtime/class-missing') return undefined;
  const [direct] = owners;
  const spec = direct?.object && templateOf(direct.object)?.spec;
  const name = spec?.runtimeClassName ?? /RuntimeClass "([^"]+)"/.exec(refusal.text)?.[1] ?? '';
  const [classes, { need, className }] = await Promise.all([
    inquiry.source.list('RuntimeClass'),
    inquiredClassNeed(inquiry),
  ]);
  subject.unseen.push(classes.unseen);
  const names = classes.items.map(({ metadata }) => metadata.name);
  const base = { code: 'runtime/class-missing', confidence: 'certain', evidence: [refusal] } satisfies Partial<Finding>;
  if (names.includes(name)) {
    const wait = advice(
      t('The controller tries again by itself, at intervals that grow to about a quarter of an hour.'),
    );
    return {
      ...base,
      severity: 'warning',
      title: t('The pods were refused because the RuntimeClass {0} did not exist; it does now.', name),
      fixes: [harmless(t('Wait for the next try'), wait, inspect(direct?.ref.namespace, 'get', 'pods'))],
    };
  }
  const pod = { metadata: { name: '' }, spec: spec ?? { containers: [], runtimeClassName: name }, status: {} };
  const handled = classes.items.find(({ handler }) => handler === name)?.metadata.name;
  const meant = handled ?? nearSpelling(name, names) ?? names.find((it) => need === 'needed' && it === className);
  const drop = need === 'needed' ? [] : [setClass(subject, pod, t('Remove runtimeClassName from the workload'))];
  return {
    ...base,
    severity: 'error',
    title: t('No pod can be created, because the RuntimeClass {0} does not exist.', name),
    explanation: need === 'not-needed' ? t('GPU pods need no runtime class in this cluster.') : undefined,
    fixes: [
      ...(meant ? [setClass(subject, pod, t('Use the RuntimeClass {0}', meant), meant)] : []),
      ...(need === 'not-needed' ? [...drop, createClass(name)] : [createClass(name), ...drop]),
    ],
  };
};
