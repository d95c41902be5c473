import type { Range } from '../report/report';
import type { Branch } from './template/branches';
import type { Rendition } from './template/rendition';
import type { Template } from './template/template';

/** Keys and list positions from a document's root. */
export type Path = readonly (string | number)[];

/** Offsets into the text as it was given, byte-order mark included. */
export interface Span {
  start: number;
  end: number;
}

export interface Location {
  /** Absent for a list item. */
  key?: Span;
  value: Span;
  /** False where the path does not exist: the location is then that of its nearest ancestor. */
  exact: boolean;
}

/** A use of an anchor. */
export interface Alias {
  name: string;
  span: Span;
  /** Where the value that it stands for is written. */
  target: Span;
  value: unknown;
}

export interface Overridden {
  path: Path;
  value: unknown;
}

/** What a fix in a template is for. */
export interface Aim {
  /** The branches for which it may add something, widest first. Each always has the fault. */
  branches: Branch[];
  /** The branch whose text it may change. Absent where the pod has the fault whenever it has a GPU. */
  within?: Branch;
}

/** One way to decide the conditions of a template. */
export interface Variant {
  template: Template;
  rendition: Rendition;
  aim?: Aim;
}

/** One sound YAML document. */
export interface ManifestDocument {
  /** What `kubectl` would read: YAML 1.1 scalars, aliases and merge keys resolved, the last of a repeated key. */
  value: unknown;
  /** The text between its markers, with a `---` that opens it. */
  span: Span;
  aliases: readonly Alias[];
  /** Where the text has branches, which of them `value` has. */
  variant?: Variant;
  /** Through an alias or a merge key, this is where the text really stands. */
  locate(path: Path): Location;
  /** Whether a template or a placeholder may supply or change the value at this path, or a key directly in it. */
  isUnknown(path: Path): boolean;
  /** Whether `isUnknown` holds at this path or anywhere below it. */
  hasUnknown(path: Path): boolean;
  /** What is written and is not in `value`, as a later key of the same name takes its place. */
  overridden(): Overridden[];
  /** The comments within it and just above it, without the `#`. */
  comments: { text: string; span: Span }[];
}

export interface Manifest {
  text: string;
  /** The text between each two markers, whether or not it could be read as a document. */
  parts: Span[];
  documents: ManifestDocument[];
  /** The documents that are not YAML. A template is not an error. */
  errors: {
    message: string;
    span: Span;
    /** What to do where it parses, but is no Kubernetes object. */ remedy?: string;
  }[];
  rangeOf(span: Span): Range;
}

/** A change to a document's value. Missing parents are made. */
export type Change =
  | { op: 'set' | 'append'; path: Path; value: unknown }
  /** A map or list that this leaves empty goes too. */
  | { op: 'remove'; path: Path }
  | { op: 'rename'; path: Path; key: string }
  /** Keeps the text's comments and style, and merges with what is at `to`. */
  | { op: 'move'; path: Path; to: Path };

export interface TextEdit extends Span {
  text: string;
}
