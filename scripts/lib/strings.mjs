import fs from 'node:fs';
import ts from 'typescript';
import { filesUnder, inRoot, readJson } from './project.mjs';

export const LANGUAGES = ['zh-cn', 'zh-tw'];

/** Every text that the source passes to `t`, in order. Microsoft's own extractor does not see a `t` imported by name. */
export function sourceStrings() {
  const strings = new Set();
  for (const file of filesUnder(inRoot('src')).filter((name) => /\.tsx?$/.test(name))) {
    const visit = (node) => {
      if (ts.isCallExpression(node) && ts.isIdentifier(node.expression) && node.expression.text === 't') {
        const [text] = node.arguments;
        if (!ts.isStringLiteralLike(text)) throw new Error(`${file} passes t something other than a literal.`);
        strings.add(text.text);
      }
      ts.forEachChild(node, visit);
    };
    visit(ts.createSourceFile(file, fs.readFileSync(file, 'utf8'), ts.ScriptTarget.Latest));
  }
  return [...strings];
}

/** Each file of translations, with the English text of each key that it should have. */
export function translationFiles() {
  const source = Object.fromEntries(sourceStrings().map((text) => [text, text]));
  return LANGUAGES.flatMap((language) => [
    { file: `l10n/bundle.l10n.${language}.json`, english: source },
    { file: `package.nls.${language}.json`, english: readJson(inRoot('package.nls.json')) },
  ]);
}
