import { GAP_WORDS } from '../../app/answers/answer.ts';
import type { TriageReport } from '../../app/triage.ts';
import type { FullFinding } from '../../investigate/conclusion.ts';
import type { Issue } from '../../store/postgres/issues.ts';
import type { Verdict, VerdictReport } from '../../store/postgres/verdicts.ts';
import { shortCommit } from '../../triage/history.ts';
import type { Suggest } from '../suggest.ts';
import { onsetText, shownEvidence } from './issue.ts';
import { vitals } from './issue-list.ts';
import { quoted, truncate, WIDTH } from './layout.ts';
import { streamTallies } from './streams.ts';
import { bold, dim, green, nextStep, plural, red, yellow } from './style.ts';
import { hang } from './wrap.ts';

const IN_FULL = 3;
const IN_BRIEF = 3;
const KEY_LINES = 2;
const INDENT = '  ';

const RANK: Record<Verdict, number> = { regression: 0, new: 1, repeat: 2 };
const BADGE: Record<Verdict, [string, (text: string) => string]> = {
  regression: ['REGRESSION', red],
  new: ['NEW', red],
  repeat: ['REPEAT', dim],
};

interface Entry {
  issue: Issue;
  finding: FullFinding;
  /** What this run makes of the issue. */
  verdict: Verdict;
}

/** News first. Among equals: open before resolved, everyone's before one author's, and then by jobs hit. */
function entriesOf({ issues, verdicts }: TriageReport): Entry[] {
  const opened = new Set(verdicts.filter(({ verdict }) => verdict === 'new').map((report) => report.issues[0]));
  const cameBack = new Set(verdicts.filter(({ verdict }) => verdict !== 'repeat').flatMap((report) => report.issues));
  const verdictOn = ({ id, regressed }: Issue): Verdict =>
    regressed && cameBack.has(id) ? 'regression' : opened.has(id) ? 'new' : 'repeat';
  const order = ({ issue, verdict }: Entry): number =>
    Number(issue.state === 'resolved') * 8 + RANK[verdict] * 2 + Number(issue.pullRequest !== null);
  return issues
    .map((entry) => ({ ...entry, verdict: verdictOn(entry.issue) }))
    .sort((a, b) => order(a) - order(b) || b.issue.jobs - a.issue.jobs || b.issue.lastSeen - a.issue.lastSeen);
}

function titleLine({ issue, verdict }: Entry): string {
  const [label, paint] = issue.state === 'resolved' ? (['RESOLVED', green] as const) : BADGE[verdict];
  const lead = `${label} #${issue.id} `;
  return `${paint(bold(label))} ${bold(`#${issue.id} ${truncate(issue.title, WIDTH - lead.length)}`)}`;
}

/** The lines that the title was made from, or else the first. */
function keyLines({ issue, finding }: Entry): FullFinding['evidence'] {
  const evidence = shownEvidence(finding);
  const lines = evidence.filter((line) => line.job === evidence[0]?.job);
  const titled = lines.findIndex(({ text }) => text.includes(issue.title.slice(-30)));
  const from = Math.max(0, Math.min(titled, lines.length - KEY_LINES));
  return lines.slice(from, from + KEY_LINES);
}

function inFull(entry: Entry, withRepo: boolean, suggest: Suggest): string[] {
  const { issue, finding } = entry;
  const [suspect] = finding.suspects;
  const subjectRoom = WIDTH - `${INDENT}Suspect 1234567 `.length;
  return [
    '',
    titleLine(entry),
    vitals(issue, INDENT, withRepo),
    ...quoted(keyLines(entry), INDENT),
    ...(finding.standing === 'verified'
      ? [...hang(`${INDENT}Cause `, finding.cause), ...hang(`${INDENT}Fix `, finding.fix ?? '')]
      : []),
    ...(finding.onset ? [`${INDENT}Since ${onsetText(finding.onset)}`] : []),
    ...(suspect
      ? [
          `${INDENT}Suspect ${yellow(shortCommit(suspect.commit))} ${truncate(suspect.subject, subjectRoom)}`,
          ...hang(INDENT, dim(suspect.why)),
        ]
      : []),
    nextStep(suggest('issues', 'show', issue.id), INDENT),
  ];
}

function tally({ jobs, verdicts, isPartial }: TriageReport): string[] {
  const having = (verdict: Verdict): VerdictReport[] =>
    verdicts.filter((report) => report.verdict === verdict && !report.knockOn);
  const [fresh, regressions, repeats] = [having('new').length, having('regression').length, having('repeat').length];
  const knockOns = verdicts.length - fresh - regressions - repeats;
  if (verdicts.length === 0 && isPartial && jobs > 0)
    return [`${plural(jobs, 'job')} did not fail, but ${GAP_WORDS.unread}.`];
  if (verdicts.length === 0) return [jobs > 0 ? green(`No failures in ${plural(jobs, 'job')}.`) : 'No jobs were read.'];
  const parts = [
    regressions > 0 && red(plural(regressions, 'regression')),
    fresh > 0 ? red(plural(fresh, 'new', 'new')) : !isPartial && green('nothing new'),
    repeats > 0 && plural(repeats, 'repeat'),
    knockOns > 0 && `${knockOns} because of another job`,
    isPartial && yellow(GAP_WORDS.unread),
  ];
  return hang(
    '',
    `${bold(`${verdicts.length.toLocaleString('en-US')} of ${plural(jobs, 'job')} failed`)}: ${parts.filter(Boolean).join(', ')}`,
  );
}

/** For a stream that is followed: in full what is new or has come back, and a repeat by its title. */
export function renderNews(report: TriageReport, suggest: Suggest): string[] {
  return entriesOf(report)
    .filter(({ issue }) => report.verdicts.some(({ issues }) => issues.includes(issue.id)))
    .flatMap((entry) =>
      entry.verdict === 'repeat' ? [titleLine(entry)] : [...inFull(entry, false, suggest).slice(1), ''],
    );
}

/** One screen: the tally, the issues that matter most in full, a few more by title, and the way to the rest. */
export function renderTriage(report: TriageReport, suggest: Suggest): string[] {
  const entries = entriesOf(report);
  const withRepo = new Set(entries.map(({ issue }) => issue.repo)).size > 1;
  const brief = entries.slice(IN_FULL, IN_FULL + IN_BRIEF);
  const ofJobs = report.verdicts.filter(({ repo }) => !report.streams.some(({ stream }) => stream === repo));
  const unlisted = entries.length - IN_FULL - brief.length;
  return [
    ...(report.jobs > 0 || report.streams.length === 0 ? tally({ ...report, verdicts: ofJobs }) : []),
    ...streamTallies(report),
    ...entries.slice(0, IN_FULL).flatMap((entry) => inFull(entry, withRepo, suggest)),
    ...(brief.length > 0 ? ['', ...brief.map(titleLine)] : []),
    ...(unlisted > 0
      ? [`${dim(`and ${plural(unlisted, 'more issue')}`)} ${nextStep(suggest('issues', '--all'))}`]
      : []),
  ];
}
