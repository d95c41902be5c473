import fc from 'fast-check';

/** Every way to set the values that the conditions below read. */
export const VALUES = [true, false].flatMap((gpu) =>
  ['amd', 'nvidia', 'intel'].flatMap((vendor) =>
    [true, false].flatMap((big) =>
      [true, false].map((more) => ({ gpu, vendor, big, extra: more ? { cpu: 2 } : {}, items: more ? ['a', 'b'] : [] })),
    ),
  ),
);

const conditions = fc.constantFrom(
  '$.Values.gpu',
  '$.Values.gpu',
  'not $.Values.gpu',
  '$.Values.big',
  '$big',
  'eq $.Values.vendor "amd"',
  'eq "nvidia" $.Values.vendor',
  'ne $.Values.vendor "amd"',
  'and $.Values.gpu (not $.Values.big)',
  'or $.Values.big (eq $.Values.vendor "intel")',
);

const under = (head, lines) => [head, ...lines.map((line) => `  ${line}`)];
const tag = (text) => `<${text}>`;

/** The lines of one of the `options`, as they stand or chosen by the template. No rendering has two of them. */
function chosen(options, depth = 2) {
  if (depth === 0) return options;
  const inner = chosen(options, depth - 1);
  const block = fc
    .record({
      keyword: fc.constantFrom('if', 'if', 'with'),
      tests: fc.tuple(conditions, conditions),
      bodies: fc.tuple(inner, inner, inner),
      shape: fc.nat(4),
    })
    .map(({ keyword, tests: [first, second], bodies: [one, two, three], shape }) => [
      tag(`${keyword} ${first}`),
      ...one,
      ...(shape === 4 ? [tag(`else ${keyword} ${second}`), ...two] : []),
      ...(shape >= 2 ? [tag('else'), ...three] : []),
      tag('end'),
    ]);
  return fc.oneof(options, block);
}

const oneOf = (...texts) => fc.constantFrom(...texts.map((text) => (text ? text.split('\n') : [])));
const joined = (...parts) => fc.tuple(...parts).map((all) => all.flat());
const key = (head, ...parts) => joined(...parts).map((lines) => under(head, lines));

const counts = chosen(
  oneOf(
    'nvidia.com/gpu: 1',
    'nvidia.com/gpu: 1',
    'nvidia.com/gpu: 2',
    'amd.com/gpu: 1',
    'nvidia.com/gpu: 0.5',
    'nvidia/gpu: 1',
    'nvidia.com/gpu: {{ if $.Values.big }}2{{ else }}1{{ end }}',
    '{{ if $.Values.gpu }}nvidia.com/gpu: 1{{ end }}',
  ),
);
const extra = oneOf('', '', '', `${tag('with $.Values.extra')}\n{{- toYaml . | nindent DEPTH }}\n${tag('end')}`);
const memory = chosen(oneOf('memory: 1Gi', ''), 1);
const nothing = oneOf('');

const resources = fc
  .tuple(counts, counts, fc.nat(2))
  .chain(([request, limit, shape]) =>
    key(
      'resources:',
      fc.oneof(key('requests:', fc.constant(request), memory), key('requests:', memory, fc.constant(request)), nothing),
      fc.oneof(key('limits:', memory, fc.constant([request, limit, []][shape]), extra), nothing),
    ),
  );
const env = key(
  'env:',
  oneOf('- name: A\n  value: a', `${tag('range $.Values.items')}\n- name: {{ . }}\n  value: a\n${tag('end')}`),
  chosen(oneOf('', '- name: NVIDIA_VISIBLE_DEVICES\n  value: all'), 1),
);
const tolerations = key(
  'tolerations:',
  chosen(
    oneOf(
      '- key: spot\n  operator: Exists',
      '- key: nvidia.com/gpu\n  operator: Exists',
      '- key: a\n  effect: NoShedule',
    ),
    1,
  ),
  oneOf('', `${tag('range $.Values.items')}\n- key: {{ . }}\n  operator: Exists\n  value: x\n${tag('end')}`),
);
const spec = key(
  'spec:',
  chosen(fc.oneof(nothing, key('nodeSelector:', chosen(oneOf('pool: gpu', 'pool: gpus', 'zone: a'), 1))), 1),
  key(
    'containers:',
    chosen(oneOf('', '', '- name: sidecar\n  image: proxy'), 1),
    key(
      '- name: main',
      oneOf('image: {{ $.Chart.Name }}'),
      fc.oneof(nothing, env),
      chosen(resources, 1),
      chosen(oneOf('', 'nodeSelector: {disk: ssd}', '', ''), 1),
    ),
  ),
  chosen(fc.oneof(nothing, tolerations), 1),
  chosen(oneOf('', 'runtimeClassName: nvidia', 'hostNetwork: true'), 1),
);

/** A pod's template. Each line of YAML ends in a comment with its number, which tells where a rendered line is from. */
export const templates = fc
  .record({ lines: spec, trims: fc.boolean(), flush: fc.boolean(), wrapped: fc.boolean() })
  .map(({ lines, trims, flush, wrapped }) => {
    const pod = ['apiVersion: v1', 'kind: Pod', 'metadata: {name: p}', ...lines];
    const all = [tag('$big := .Values.big'), ...(wrapped ? [tag('if .Release.Name'), ...pod, tag('end')] : pod)];
    const written = all.map((line, at) => {
      const [, margin, text] = /^( *)(.*)$/.exec(line);
      if (text.startsWith('<')) return `${flush ? '' : margin}{{${trims ? '-' : ''} ${text.slice(1, -1)} }}`;
      return text.includes('DEPTH') ? line.replace('DEPTH', margin.length) : `${line} # line ${at + 1}`;
    });
    return `${written.join('\n')}\n`;
  });
