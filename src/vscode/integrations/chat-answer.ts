import { distinctUnseen } from '../../core/cluster/coverage';
import { formatRef } from '../../core/cluster/ref';
import type { Source } from '../../core/cluster/source';
import { findProblems, type ProblemOptions } from '../../core/diagnosis/problems';
import { redact, redactReport } from '../../core/report/redact';
import { line } from '../../core/report/render/document';
import { markdownOf, renderMarkdown } from '../../core/report/render/markdown';
import type { Report } from '../../core/report/report';

// The sentences here are read by a language model, so they are not translated.

/** About 4,000 tokens of English. */
export const MOST_CHARACTERS = 16_000;
const MOST_PROBLEMS = 30;
const SHORTENED = '\nThis answer is shortened. The user can see all of it in GPU Doctor.\n';

/** Cuts between lines, so that no half of a command is handed on. */
function clip(text: string): string {
  if (text.length <= MOST_CHARACTERS) return text;
  return text.slice(0, text.lastIndexOf('\n', MOST_CHARACTERS - SHORTENED.length - 1) + 1) + SHORTENED;
}

/** A report as it is exported. One that is too long loses its exhibits first, and then all but its causes and one fix. */
export function reportAnswer(unmasked: Report): string {
  const report = redactReport(unmasked);
  const full = renderMarkdown({ reports: [report] });
  if (full.length <= MOST_CHARACTERS) return full;
  const { subject, owner, summary, findings, unseen } = report;
  const reports = [{ subject, owner, summary, findings, unseen }];
  const lean = renderMarkdown({ reports }) + SHORTENED;
  return lean.length <= MOST_CHARACTERS ? lean : clip(renderMarkdown({ reports, compact: true }) + SHORTENED);
}

/** The sidebar's problems, after what could not be seen, so that a short list is not taken for an all-clear. */
export async function problemsAnswer(source: Source, options: ProblemOptions): Promise<string> {
  const { namespace } = options;
  const problems = await findProblems(source, options);
  const gaps = distinctUnseen([source.cluster.podCoverage(namespace).unseen, source.cluster.nodeCoverage().unseen]);
  const scope = namespace === undefined ? 'all namespaces' : `the namespace ${namespace}`;
  const sentences = [
    ...gaps.map(({ what, why }) => `Not seen: ${what}. ${why}`),
    `GPU problems found on the nodes and in ${scope}: ${problems.length}.`,
    ...problems.slice(0, MOST_PROBLEMS).map(({ subject, severity, code, title, members }) => {
      const alike = members.length > 1 ? `, ${members.length} affected` : '';
      return `${formatRef(subject)} (${severity}, ${code}${alike}): ${title}`;
    }),
  ];
  const text = markdownOf(sentences.map((sentence) => line(redact(sentence))));
  return clip(problems.length > MOST_PROBLEMS ? text + SHORTENED : text);
}
