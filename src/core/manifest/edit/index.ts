import type { Change, Manifest, ManifestDocument, Span, TextEdit } from '../document';
import { lineBreakOf, withLineFeeds } from '../parse/line-breaks';
import { Draft } from './draft';
import { Refusal, unsafeLayout } from './refusal';
import { aliasesOver, covers, scopeOf, wholeOf, within, type Scope } from './scope';
import { fixForAllUsers } from './shared';
import { styleOf, type Style } from './style';
import { applyEdits } from './text-edits';
import { equal } from './values';

export { applyEdits };

/** Edits that are sorted and do not overlap, with all the text that they depend on. */
export type Outcome = { edits: TextEdit[]; scope: Span } | { refused: string };

type Changes = readonly Change[];

/** Works out edits of one document, each of them for the text as it is now. */
export class Editor {
  private readonly endsInCr: boolean;
  private readonly style: Style;
  /** The anchored texts that some user needs as they are, for each set of like fixes. */
  private readonly contested = new Map<readonly Changes[], Set<number | undefined>>();

  /** `text` is the `written` one with line feeds. */
  constructor(
    written: string,
    private readonly document: ManifestDocument,
    private readonly text = withLineFeeds(written),
  ) {
    const { start, end } = document.span;
    this.endsInCr = lineBreakOf(written.slice(start, end)) === '\r';
    this.style = styleOf(text, document, lineBreakOf(text.slice(start, end)));
  }

  /** The least text that these changes will depend on. */
  reach(changes: Changes): Span {
    return scopeOf(this.text, this.document, changes);
  }

  edit(changes: Changes, alike: readonly Changes[] = []): Outcome {
    const shared = this.forAllUsers(changes, alike);
    if (shared) return shared;
    return this.attempt(scopeOf(this.text, this.document, changes), (draft, scope) => {
      for (const change of changes) draft.make(within(scope, change));
    });
  }

  private forAllUsers(changes: Changes, alike: readonly Changes[]): Outcome | undefined {
    const anchor = aliasesOver(this.document, changes).at(-1)?.target.start;
    const contested = this.contested.get(alike) ?? new Set();
    if (anchor === undefined || contested.has(anchor)) return undefined;
    const outcome = this.attempt(scopeOf(this.text, this.document, changes, true), (draft, scope) => {
      const inScope = (fix: Changes): Changes => fix.map((change) => within(scope, change));
      const others = alike.filter((fix) => fix !== changes && fix.every((change) => covers(scope, change)));
      fixForAllUsers(draft, inScope(changes), others.map(inScope));
    });
    if ('edits' in outcome) return outcome;
    this.contested.set(alike, contested.add(anchor));
    return undefined;
  }

  private attempt(scope: Scope, make: (draft: Draft, scope: Scope) => void): Outcome {
    const { start, end, preamble } = scope;
    const inFile = (edit: TextEdit): TextEdit => ({
      start: edit.start + start - preamble.length,
      end: edit.end + start - preamble.length,
      text: this.endsInCr ? edit.text.replace(/\r?\n/g, '\r') : edit.text,
    });
    try {
      const draft = new Draft(preamble + this.text.slice(start, end), this.style);
      if (!equal(draft.value, scope.value)) {
        if (scope.path.length === 0) throw unsafeLayout();
        return this.attempt(wholeOf(this.text, this.document), make);
      }
      make(draft, scope);
      return { edits: draft.edits.map(inFile), scope };
    } catch (error) {
      if (error instanceof Refusal) return { refused: error.message };
      throw error;
    }
  }
}

/**
 * The edits of `manifest.text` that make the changes one after the other, in the document's own style, and leave
 * all else as it reads now. Only those `alike` that share the changed text through an anchor are made with them.
 */
export function editsFor(
  manifest: Manifest,
  document: ManifestDocument,
  changes: Changes,
  alike?: readonly Changes[],
): Outcome {
  return new Editor(manifest.text, document).edit(changes, alike);
}
