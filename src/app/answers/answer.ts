import type { FullFinding } from '../../investigate/conclusion.ts';
import type { Quote } from '../../logs/line.ts';
import { keyOf } from '../../store/job.ts';
import { leadingLines } from '../../store/postgres/answers.ts';
import { findingOf, type Issue, listIssues } from '../../store/postgres/issues.ts';
import type { Sql } from '../../store/postgres/sql.ts';
import type { Blame, VerdictReport } from '../../store/postgres/verdicts.ts';
import { groupBy } from '../../triage/history.ts';
import type { Gap } from '../why-red.ts';

/** In the order in which an author needs to hear of them. */
const SIDES = ['yours', 'unsure', 'others'] as const;
export type Side = (typeof SIDES)[number];

export const SIDE_WORDS: Record<Side, string> = {
  yours: 'Yours to fix',
  unsure: 'May be your change',
  others: 'Not your change',
};

export const BLAME_WORDS: Record<Blame, string> = {
  change: 'It passed without this change',
  main: 'Already broken on the default branch',
  flaky: 'Flaky',
  infra: 'The runner or an outside service failed',
  unknown: 'Nothing proves whose it is yet',
};

export const GAP_WORDS: Record<Gap, string> = {
  unread: 'some jobs could not be read',
  running: 'CI is still running',
  cancelled: 'some jobs were cancelled',
};

/** Failed jobs with one issue and one blame. */
export interface Cause {
  side: Side;
  issue: Issue;
  finding: FullFinding | undefined;
  /** Latest first. The proof and the lines are those of the first. */
  jobs: [VerdictReport, ...VerdictReport[]];
  lines: Quote[];
}

/** What to tell the author of a change. */
export interface Answer {
  /** "Not your change" only if that holds for every failure. */
  side: Side | undefined;
  causes: Cause[];
  /** Jobs that failed only because others did. */
  knockOns: number;
  gap?: Gap | undefined;
}

const sideOf = (blame: Blame): Side => (blame === 'change' ? 'yours' : blame === 'unknown' ? 'unsure' : 'others');

export async function answerTo(sql: Sql, failed: VerdictReport[], gap?: Gap): Promise<Answer> {
  const own = failed.filter(({ knockOn }) => !knockOn).reverse();
  const groups = [...groupBy(own, ({ issues, blame }) => `${issues[0]} ${blame}`).values()] as Cause['jobs'][];
  const leads = groups.map(([lead]) => lead);
  const issues = await listIssues(
    sql,
    leads.flatMap(({ issues }) => issues[0] ?? []),
  );
  const lines = new Map((await leadingLines(sql, leads)).map((found) => [keyOf(found), found.lines]));
  const causes: Cause[] = [];
  for (const jobs of groups) {
    const [lead] = jobs;
    const issue = issues.find(({ id }) => id === lead.issues[0]);
    if (!issue) continue;
    const finding = await findingOf<FullFinding>(sql, issue.id);
    causes.push({ side: sideOf(lead.blame), issue, finding, jobs, lines: lines.get(keyOf(lead)) ?? [] });
  }
  causes.sort((a, b) => SIDES.indexOf(a.side) - SIDES.indexOf(b.side) || b.jobs.length - a.jobs.length);
  const knockOns = failed.length - own.length;
  const side = causes[0]?.side ?? (knockOns > 0 ? 'unsure' : undefined);
  return { side: gap === 'unread' && side !== 'yours' ? 'unsure' : side, causes, knockOns, gap };
}
