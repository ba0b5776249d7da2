import { withoutTag } from '../../logs/line.ts';
import type { VerdictReport } from '../../store/postgres/verdicts.ts';
import { shortCommit } from '../../triage/history.ts';
import { type Answer, BLAME_WORDS, type Cause, GAP_WORDS, SIDE_WORDS } from './answer.ts';
import { code, fenced } from './inert.ts';

/** GitHub refuses a comment past 65,536 characters. */
const MAX_CHARS = 60_000;
const MAX_CAUSES = 10;
const MAX_JOBS = 5;
const MAX_LINES = 12;
const LINE_CHARS = 200;
const NAME_CHARS = 80;
const PROSE_CHARS = 600;

export type JobUrl = (job: VerdictReport) => string | undefined;

const more = (total: number, shown: number): string => (total > shown ? ` and ${total - shown} more` : '');

function jobLink(job: VerdictReport, urlOf: JobUrl): string {
  const url = urlOf(job)?.replace(/[()\s]/g, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
  return url ? `[${code(job.job, NAME_CHARS)}](${url})` : code(job.job, NAME_CHARS);
}

function section({ side, issue, finding, jobs, lines }: Cause, withSide: boolean, urlOf: JobUrl): string {
  const [{ blame, proof }] = jobs;
  const named = jobs.slice(0, MAX_JOBS).map((job) => jobLink(job, urlOf));
  const [suspect] = finding?.suspects ?? [];
  const isVerified = finding?.standing === 'verified';
  const facts = [
    `${BLAME_WORDS[blame]}${proof ? `: ${code(proof, LINE_CHARS)}` : '.'}`,
    blame === 'unknown' && issue.blame === 'flaky' && 'This failure has passed on a retry before.',
    isVerified && `Cause: ${code(finding.cause, PROSE_CHARS)}`,
    isVerified && finding.fix && `Fix: ${code(finding.fix, PROSE_CHARS)}`,
    suspect && `Suspect: ${code(`${shortCommit(suspect.commit)} ${suspect.subject}`, LINE_CHARS)}`,
    `Failed in ${named.join(', ')}${more(jobs.length, MAX_JOBS)}. It is Culprit's issue ${issue.id}, first seen on ${new Date(issue.firstSeen).toISOString().slice(0, 10)}.`,
  ];
  const shown = lines.slice(0, MAX_LINES);
  const digits = Math.max(0, ...shown.map(({ n }) => String(n).length));
  const quoted = shown.map(({ n, text }) => ({
    gutter: `${String(n || '').padStart(digits)} `,
    text: withoutTag(text),
  }));
  return [
    `#### ${withSide ? `${SIDE_WORDS[side]}: ` : ''}${code(issue.title, LINE_CHARS)}`,
    ...(quoted.length > 0 ? [fenced(quoted, LINE_CHARS)] : []),
    facts.flatMap((fact) => (fact ? `- ${fact}` : [])).join('\n'),
  ].join('\n\n');
}

/** For a comment or a step summary. Whatever came from a log, a name or a model stands only in code. */
export function answerInMarkdown({ side, causes, knockOns, gap }: Answer, urlOf: JobUrl): string {
  const isClearing = side === undefined || side === 'others';
  const lead = [
    `### ${side ? SIDE_WORDS[side] : 'No failures'}${gap && isClearing ? ', so far' : ''}`,
    ...(gap ? [`This may not be all, as ${GAP_WORDS[gap]}.`] : side ? [] : ['None of the latest jobs has failed.']),
  ];
  const isMixed = causes.some((cause) => cause.side !== side);
  const sections: string[] = [];
  for (const cause of causes.slice(0, MAX_CAUSES)) {
    const text = section(cause, isMixed, urlOf);
    if ([...sections, text].join('\n\n').length > MAX_CHARS) break;
    sections.push(text);
  }
  const rest = [
    causes.length > sections.length && `Causes not shown: ${causes.length - sections.length}.`,
    knockOns > 0 && `Jobs that failed or stopped only because of another: ${knockOns}.`,
  ].filter(Boolean);
  return `${[...lead, ...sections, ...rest].join('\n\n')}\n`;
}
