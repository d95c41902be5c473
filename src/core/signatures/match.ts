import type { Code } from '../report/catalogue';
import type { LineRole } from '../report/exhibits';
import type { Component } from './analysis';
import { Prefilter } from './prefilter';
import type { Groups, Sense, Signature } from './signature';
import { SIGNATURES } from './table';
import { xidSense } from './xid-sense';

interface Phrase {
  row: Signature;
  /** Of two rows that match a line, the one that comes first has it. */
  order: number;
  pieces: string[];
  unless: string[][];
}

export interface Match {
  row: Signature;
  groups: Groups;
  start: number;
  end: number;
}

const KEY_LENGTH = 24;
const DETAILS_REACH = 500;

/** A traceback quotes the program's own tests for an error, which are not that error. */
const QUOTED_TEST = /^\s{2,80}(?:if|elif|except) .{1,300}:\s{0,2}$/;

const piecesOf = (phrase: string): string[] => phrase.toLowerCase().split('…');

/** The longest part of a phrase that JSON and YAML leave as it is. */
function keyOf(pieces: string[]): string {
  const parts = pieces.flatMap((piece) => piece.split(/["'<>&\\]/));
  return parts.reduce((a, b) => (b.length > a.length ? b : a)).slice(-KEY_LENGTH);
}

function build(): Prefilter<Phrase> {
  const phrases = SIGNATURES.toSorted((a, b) => b.depth - a.depth).flatMap((row, order) => {
    const unless = (row.unless ?? []).map(piecesOf);
    return row.phrases.map((phrase): Phrase => ({ row, order, unless, pieces: piecesOf(phrase) }));
  });
  return new Prefilter(phrases.map((phrase) => [keyOf(phrase.pieces), phrase]));
}

let prefilter: Prefilter<Phrase> | undefined;

/** The phrases that the text may hold, wrapped or not, in the order in which to try them. */
export function candidatesIn(text: string): Phrase[] | undefined {
  const found = (prefilter ??= build()).find(text);
  return found && found.length > 1 ? found.sort((a, b) => a.order - b.order) : found;
}

function locate(lower: string, pieces: string[]): [start: number, end: number] | undefined {
  let start = -1;
  let end = 0;
  for (const piece of pieces) {
    const at = lower.indexOf(piece, end);
    if (at < 0) return undefined;
    if (start < 0) start = at;
    end = at + piece.length;
  }
  return [start, end];
}

/** The deepest row that matches, so that a cause wins over the words that wrap it. */
export function matchAmong(candidates: readonly Phrase[], text: string): Match | undefined {
  if (QUOTED_TEST.test(text)) return undefined;
  const lower = text.toLowerCase();
  for (const { row, pieces, unless } of candidates) {
    const span = locate(lower, pieces);
    if (!span || unless.some((other) => locate(lower, other))) continue;
    const [start, end] = span;
    const details = row.details?.exec(text.slice(Math.max(0, start - (row.lookBack ?? 0)), start + DETAILS_REACH));
    if (details || !row.strict) return { row, start, end, groups: details?.groups ?? {} };
  }
  return undefined;
}

/** What a line says by itself. */
export function senseOf({ row, groups }: Pick<Match, 'row' | 'groups'>): Sense {
  return { ...row, ...xidSense(row, groups) };
}

export interface LineMatch {
  meaning: string;
  role: LineRole;
  code?: Code;
  component: Component;
  /** Offsets of the recognised words. */
  start: number;
  end: number;
}

/** Explains one line without the rest of its log. */
export function matchLine(text: string): LineMatch | undefined {
  const match = matchAmong(candidatesIn(text) ?? [], text);
  if (!match || match.row.silent) return undefined;
  const { meaning, role, code } = senseOf(match);
  const { row, groups, start, end } = match;
  return { meaning: meaning(groups), role, code, component: row.component, start, end };
}
