import type { Change, Manifest, ManifestDocument, Path, TextEdit } from '../document';
import { parseManifest } from '../parse';
import { lineBreakOf, withLineFeeds } from '../parse/line-breaks';
import { assertCopyable } from './anchors';
import { originalsOf } from './originals';
import { Refusal, templateInTheWay, unsafeLayout } from './refusal';
import { scopeOf } from './scope';
import { Splicer } from './splice';
import { Stepper } from './step';
import { styleOf, type Style } from './style';
import { applyEdits, composeEdits } from './text-edits';
import { childAt, Tree, type Entry } from './tree';
import { changed, equal, halfMoved, valueAt } from './values';
import { Writer, type Original } from './writer';

export { applyEdits };

/** Far more than a change needs. It ends one that the text does not follow. */
const MOST_STEPS = 100;

/** The text of one document as it is being edited. */
class Draft {
  edits: TextEdit[] = [];
  tree: Tree;
  value: unknown;
  private readonly style: Style;

  constructor(
    private readonly source: string,
    lineBreak: string,
  ) {
    this.tree = new Tree(source);
    this.value = this.read();
    this.style = styleOf(this.tree, lineBreak);
  }

  make(change: Change): void {
    const want = changed(this.value, change);
    const earlier = this.tree;
    const writer = new Writer(this.style, change.op === 'move' ? this.textToMove(change) : []);
    const stepper = (): Stepper => new Stepper(new Splicer(this.tree, writer, earlier), this.value);
    // Copying comes first, so that the removal knows which comments have gone along.
    if (change.op === 'move') this.reach(halfMoved(this.value, change.path, change.to), stepper);
    this.reach(want, stepper, change.op === 'rename' ? change : undefined);
  }

  private reach(want: unknown, stepper: () => Stepper, rename?: { path: Path; key: string }): void {
    for (let steps = 0; !equal(this.value, want); steps++) {
      if (steps === MOST_STEPS) throw unsafeLayout();
      const respell = rename && valueAt(this.value, [...rename.path.slice(0, -1), rename.key]) === undefined;
      const renamed = respell ? stepper().rename(rename.path, rename.key) : undefined;
      this.apply(renamed ?? stepper().towards(this.tree.root, this.value, want));
    }
  }

  private textToMove({ path, to }: Change & { op: 'move' }): Original[] {
    const entry = path.reduce<Entry | undefined>((parent, key) => parent && childAt(parent, key), this.tree.root);
    if (!entry) return [];
    assertCopyable(this.tree, entry);
    const name = to.at(-1);
    const renamed =
      typeof name === 'string' && name !== path.at(-1)
        ? { name, text: new Writer(this.style, []).scalar(name) }
        : undefined;
    return originalsOf(this.tree, entry, valueAt(this.value, path), renamed);
  }

  private apply(edits: TextEdit[]): void {
    if (edits.some((edit) => this.tree.isTemplated(edit))) throw templateInTheWay();
    this.edits = composeEdits(this.source, this.edits, edits);
    this.tree = new Tree(applyEdits(this.source, this.edits));
    this.value = this.read();
  }

  private read(): unknown {
    const { documents, errors } = parseManifest(this.tree.text);
    if (errors.length > 0 || documents.length !== 1) throw unsafeLayout();
    return documents[0]?.value;
  }
}

/**
 * The edits of `manifest.text` that make the changes one after the other, in the document's own style, and leave
 * all else as it reads now. They are sorted and do not overlap.
 */
export function editsFor(
  manifest: Manifest,
  document: ManifestDocument,
  changes: readonly Change[],
): { edits: TextEdit[] } | { refused: string } {
  const text = withLineFeeds(manifest.text);
  const { start, end, ...scope } = scopeOf(text, document, changes);
  const source = text.slice(start, end);
  const endsInCr = lineBreakOf(manifest.text.slice(start, end)) === '\r';
  const inFile = (edit: TextEdit): TextEdit => ({
    start: edit.start + start,
    end: edit.end + start,
    text: endsInCr ? edit.text.replace(/\r?\n/g, '\r') : edit.text,
  });
  try {
    const draft = new Draft(source, lineBreakOf(source));
    if (!equal(draft.value, scope.value)) throw unsafeLayout();
    for (const change of scope.changes) draft.make(change);
    return { edits: draft.edits.map(inFile) };
  } catch (error) {
    if (error instanceof Refusal) return { refused: error.message };
    throw error;
  }
}
