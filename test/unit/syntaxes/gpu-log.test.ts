import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as oniguruma from 'vscode-oniguruma';
import * as textmate from 'vscode-textmate';
import { contributes } from '../../../package.json';

describe('the grammar of GPU logs', () => {
  let grammar;
  before(async () => {
    await oniguruma.loadWASM(fs.readFileSync('node_modules/vscode-oniguruma/release/onig.wasm'));
    const [{ path, scopeName }] = contributes.grammars;
    const loadGrammar = async () => textmate.parseRawGrammar(fs.readFileSync(path, 'utf8'), path);
    grammar = await new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar }).loadGrammar(scopeName);
  });

  /** Each coloured piece of a line, as `text = scope`. */
  const pieces = (line) =>
    grammar
      .tokenizeLine(line, textmate.INITIAL)
      .tokens.filter(({ scopes }) => scopes.length > 1)
      .map(({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex)} = ${scopes[1].slice(0, -8)}`);

  const rows = {
    "E0115 09:16:00.104211       1 factory.go:112] No 'nvidia.com/gpu'.": [
      'E = markup.deleted.error',
      '0115 09:16:00.104211 = comment.timestamp',
      '1 = constant.numeric.thread',
      'factory.go:112 = entity.name.type.source',
      'nvidia.com/gpu = support.type.resource',
    ],
    '[  812.004211] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.': [
      '[  812.004211] = comment.timestamp',
      'NVRM = keyword.other.component',
      'Xid = keyword.control.xid',
      'PCI:0000:3b:00 = constant.language.pci',
      '79 = markup.deleted.error.xid',
    ],
    '[Thu Jan  8 09:16:00 2026] SXid (PCI:0000:c1:00.0): 12028': [
      '[Thu Jan  8 09:16:00 2026] = comment.timestamp',
      'SXid = keyword.control.xid',
      'PCI:0000:c1:00.0 = constant.language.pci',
      '12028 = markup.deleted.error.xid',
    ],
    '2026-01-15T09:16:00.5Z WARN on GPU-0a1b2c3d-1111-2222-3333-444455556666: RuntimeError': [
      '2026-01-15T09:16:00.5Z = comment.timestamp',
      'WARN = markup.changed.warning',
      'GPU-0a1b2c3d-1111-2222-3333-444455556666 = constant.language.uuid',
      'RuntimeError = markup.deleted.error',
    ],
    'An ordinary line with an error rate of 0.': [],
  };
  for (const [line, expected] of Object.entries(rows)) {
    it(`colours ${line}`, () => assert.deepEqual(pieces(line), expected));
  }

  it('lets nothing reach into the next line', () => {
    assert.equal(grammar.tokenizeLine('an open "quote and [bracket', textmate.INITIAL).ruleStack.depth, 1);
  });
});
