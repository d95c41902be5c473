import type { Code } from '../../core/report/catalogue';
import type { LineRole } from '../../core/report/exhibits';
import type { Hit } from '../../core/signatures/analysis';
import { matchLine } from '../../core/signatures/match';
import { analyzeText } from '../../core/signatures/scanner';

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
  if (role !== 'cause' || related.length === 0) return role;
  const own = related.filter((hit) => hit.meaning === meaning);
  const roles = (own.length > 0 ? own : related).map((hit) => hit.role);
  return roles.includes('cause') ? role : (roles[0] ?? role);
}

/** The last `most` recognised lines of a stretch of a log that starts at the index `first`. */
export function knownLines(lines: readonly string[], first: number, most: number): KnownLine[] {
  const { hits } = analyzeText(lines.join('\n'));
  const known: KnownLine[] = [];
  for (let index = lines.length - 1; index >= 0 && known.length < most; index--) {
    const match = matchLine(lines[index] ?? '');
    if (match) known.push({ ...match, index: first + index, role: roleAmong(hits, match) });
  }
  return known.reverse();
}
