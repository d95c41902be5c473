import fc from 'fast-check';

const TYPED = [
  ...Array.from('ab1 :-#\n"\'[]{},|>?&*!%\t.'),
  ...['name', ': ', '- ', '  ', '|+', '>-', '|2', '<<: ', '&a ', '*a', '!!str ', '---', '...', '${X}', '{{ .x }}'],
  ...['{{ if .x }}', '{{ end }}', ' # gpu-doctor: ignore'],
];
const LINES = ['', 'key', 'key:', 'key: 1', '- ', '- key', '- key: 1', '# note', 'key: |+', 'key: "a', '? key', ': 1'];

/** One edit as a person makes it. `where` picks the line, and `how` the place in it or the depth of a new one. */
export const keystrokes = fc.record({
  action: fc.constantFrom('type', 'type', 'end', 'erase', 'open', 'open', 'copy', 'drop', 'indent', 'outdent', 'undo'),
  where: fc.noBias(fc.nat(9999)),
  how: fc.noBias(fc.nat(99)),
  typed: fc.noBias(fc.constantFrom(...TYPED)),
  line: fc.noBias(fc.constantFrom(...LINES)),
});

export function afterKeystroke(text, { action, where, how, typed, line: opened }, original) {
  const lines = text.split('\n');
  const index = where % lines.length;
  const [, line, cr] = /^([^]*?)(\r?)$/.exec(lines[index]);
  const at = how % (line.length + 1);
  const depth = Math.max(0, line.search(/[^ ]|$/) + [0, 0, 0, 2, -2, 1, -4][how % 7]);
  const made = {
    type: [line.slice(0, at) + typed + line.slice(at)],
    end: [line + typed],
    erase: [line.slice(0, at) + line.slice(at + 1 + (how % 3))],
    open: [line, ' '.repeat(depth) + opened],
    copy: [line, line],
    drop: [],
    indent: [`  ${line}`],
    outdent: [line.replace(/^ {1,2}/, '')],
  }[action];
  return made ? lines.toSpliced(index, 1, ...made.map((it) => it + cr)).join('\n') : original;
}

/** All that a reading of a text tells. */
export function everythingIn({ documents, errors }) {
  const placesIn = (document, path, value) => [
    [path, document.locate(path), document.isUnknown(path), document.hasUnknown(path)],
    ...Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) =>
      placesIn(document, [...path, Array.isArray(value) ? Number(key) : key], inner),
    ),
  ];
  return { errors, documents: documents.map((it) => [it.value, it.comments, placesIn(it, [], it.value)]) };
}
