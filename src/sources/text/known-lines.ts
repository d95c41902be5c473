import type { Code } from '../../core/report/catalogue';
import type { LineRole } from '../../core/report/exhibits';
import type { Hit } from '../../core/signatures/analysis';
import { matchLine } from '../../core/signatures/match';
import { analyzeText } from '../../core/signatures/scanner';

/** Of a longer line only the end is read, as the editor waits meanwhile. */
const LONGEST_LINE = 500_000;

export interface KnownLine {
  /** From 0, as are the columns. */
  index: number;
  start: number;
  end: number;
  role: LineRole;
  meaning: string;
  code?: Code;
}

/** A line alone cannot show that its fault has passed or follows from another. The whole log can. */
function roleAmong(hits: readonly Hit[], { role, code, meaning }: Omit<KnownLine, 'index'>): LineRole {
  const related = hits.filter((hit) => hit.code === code);
  if (related.length === 0) return role;
  const own = related.filter((hit) => hit.meaning === meaning);
  const roles = (own.length > 0 ? own : related).map((hit) => hit.role);
  return roles.includes('cause') ? role : (roles[0] ?? role);
}

/** The last `most` recognised lines of a stretch of a log that starts at the index `first`. */
export function knownLines(lines: readonly string[], first: number, most: number): KnownLine[] {
  const ends = lines.map((line) => line.slice(-LONGEST_LINE));
  let hits: readonly Hit[] | undefined;
  const known: KnownLine[] = [];
  for (let index = lines.length - 1; index >= 0 && known.length < most; index--) {
    const match = matchLine(ends[index] ?? '');
    if (!match) continue;
    const role = match.role === 'cause' ? roleAmong((hits ??= analyzeText(ends.join('\n')).hits), match) : match.role;
    const skipped = Math.max(0, (lines[index]?.length ?? 0) - LONGEST_LINE);
    known.push({ ...match, index: first + index, start: skipped + match.start, end: skipped + match.end, role });
  }
  return known.reverse();
}
