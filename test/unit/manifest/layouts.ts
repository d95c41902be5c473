import fc from 'fast-check';
import { Document, isMap, isPair, isScalar, visit } from 'yaml';

/** Ways to write the same objects down. `dice` picks the nodes that get comments, quotes and flow style. */
export const layouts = fc.record({
  form: fc.constantFrom('yaml', 'yaml', 'yaml', 'json'),
  indent: fc.constantFrom(2, 3, 4),
  indentSeq: fc.boolean(),
  singleQuote: fc.boolean(),
  lineWidth: fc.constantFrom(0, 40),
  anchors: fc.boolean(),
  merges: fc.boolean(),
  lineBreak: fc.constantFrom('\n', '\r\n', '\r'),
  bom: fc.boolean(),
  finalBreak: fc.boolean(),
  dice: fc.array(fc.nat(11), { minLength: 23, maxLength: 23 }),
});

function asYaml(object, { dice, anchors, merges, indent, indentSeq, singleQuote, lineWidth }, name) {
  const document = new Document(object, { version: '1.1', aliasDuplicateObjects: anchors });
  let turn = 0;
  visit(document, (key, node, path) => {
    const roll = dice[turn++ % dice.length];
    const inFlow = path.some((parent) => parent.flow);
    const note = ` note-${name}-${turn}.`;
    if (isScalar(node)) {
      if (roll === 0 && typeof node.value === 'string') node.type = singleQuote ? 'QUOTE_SINGLE' : 'QUOTE_DOUBLE';
      if (roll === 1 && key !== 'key' && !inFlow) node.comment = note;
      if (roll === 2 && key === 'key' && !inFlow) node.commentBefore = note;
      if (roll === 3 && key === 'key' && !inFlow) node.spaceBefore = true;
    } else if (!isPair(node) && node.items && path.length > 1 && roll < (isMap(node) ? 1 : 2)) node.flow = true;
  });
  const text = document.toString({
    indent,
    indentSeq,
    singleQuote,
    lineWidth,
    doubleQuotedAsJSON: true,
    directives: false,
  });
  const maps = new Set();
  visit(document, { Map: (_, { anchor }) => void maps.add(anchor) });
  return text.replace(/\*(a\d+)/g, (alias, anchor) => (merges && maps.has(anchor) ? `{<<: ${alias}}` : alias));
}

/** An object that occurs twice in one document becomes an anchor and an alias or a merge key where the layout has them. */
export function layOut(objects, layout) {
  const { form, indent, lineWidth, lineBreak, bom, finalBreak } = layout;
  const documents = objects.map((object, index) =>
    form === 'json' ? `${JSON.stringify(object, undefined, lineWidth && indent)}\n` : asYaml(object, layout, index),
  );
  const text = documents.join('---\n').slice(0, finalBreak ? undefined : -1);
  return (bom ? '\ufeff' : '') + text.replaceAll('\n', lineBreak);
}
