import type { IssueDetail } from '../../app/issues.ts';
import type { FullFinding } from '../../investigate/conclusion.ts';
import type { Onset } from '../../investigate/finding.ts';
import type { Issue } from '../../store/postgres/issues.ts';
import type { VerdictReport } from '../../store/postgres/verdicts.ts';
import { groupBy, shortCommit } from '../../triage/history.ts';
import type { Suggest } from '../suggest.ts';
import { stateOf, vitals } from './issue-list.ts';
import { quoted, table, truncate, WIDTH } from './layout.ts';
import { bold, dim, dollars, green, minute, nextStep, percent, rate, yellow } from './style.ts';
import { renderStep } from './trace.ts';
import { hang } from './wrap.ts';

const LABEL_WIDTH = 10;
const LISTED_JOBS = 10;
const LISTED_SYMPTOMS = 10;
const CONTEXT_LINES = 10;

export function onsetText({ time, allCauses, perHour }: Onset): string {
  if (perHour) return `${minute(time)} UTC: ${rate(perHour.before)} → ${rate(perHour.after)} events an hour`;
  return `${minute(time)} UTC: failure rate ${percent(allCauses.rateBefore)} → ${percent(allCauses.rateAfter)}`;
}

const field = (label: string, text: string): string[] => hang(dim(label.padEnd(LABEL_WIDTH)), text);

function heading(issue: Issue): string[] {
  return [
    ...hang(`${bold(`#${issue.id}`)} `, bold(issue.title)),
    vitals(issue, '', true),
    dim(truncate(`${stateOf(issue)} · first ${minute(issue.firstSeen)} · last ${minute(issue.lastSeen)} UTC`, WIDTH)),
    '',
  ];
}

/** What a model has added, and how far it can be trusted. */
function conclusionLines({ standing, by, cause, fix, faults, unverified, usd }: FullFinding): string[] {
  if (standing === 'code') return [];
  return [
    ...(standing === 'verified' ? [...field('Cause', cause), ...field('Fix', fix ?? '')] : []),
    ...(unverified ? field('Claim', `${yellow('Unverified:')} ${unverified.cause}`) : []),
    ...field('By', `${by}, ${standing === 'verified' ? green(standing) : yellow(standing)}, ${dollars(usd)}`),
    ...faults.flatMap((fault) => field('', dim(fault))),
  ];
}

/** An event's date would take the room of its message, and the onset gives it. */
export const shownEvidence = ({ evidence, onset }: FullFinding): FullFinding['evidence'] =>
  onset?.perHour
    ? evidence.map((line) => ({ ...line, text: line.text.replace(/^[\d-]{10}T(.{8})\S+/, '$1') }))
    : evidence;

function findingLines(finding: FullFinding): string[] {
  const { onset, lastGood, firstBad, suspects, differences, notes } = finding;
  const range = [
    lastGood && `last good ${shortCommit(lastGood)}`,
    firstBad && `first bad ${shortCommit(firstBad)}`,
  ].filter(Boolean);
  const indent = ' '.repeat(LABEL_WIDTH);
  return [
    ...conclusionLines(finding),
    ...(onset
      ? field(
          'Onset',
          `${onsetText(onset)}\n${dim(`${onset.perHour ? 'of all events' : 'from this issue alone'} ${percent(onset.rateBefore)} → ${percent(onset.rateAfter)}`)}`,
        )
      : []),
    ...(range.length > 0 ? field('Commits', range.join(', ')) : []),
    ...suspects.flatMap(({ commit, subject, why }, index) =>
      field(index ? '' : 'Suspect', `${yellow(shortCommit(commit))} ${subject}\n${dim(why)}`),
    ),
    ...differences.flatMap(({ text }, index) => field(index ? '' : 'Differs', text)),
    ...notes.flatMap((note, index) => field(index ? '' : 'Note', note)),
    ...[...groupBy(shownEvidence(finding), (line) => line.job)].flatMap(([job, lines], index) => [
      ...field(index ? '' : 'Evidence', `job ${job}`),
      ...quoted(lines, indent),
    ]),
  ];
}

function readOn({ evidence: [line] }: FullFinding, { repo }: Issue, suggest: Suggest): string[] {
  if (!line?.n) return [];
  const range = ['--from', Math.max(1, line.n - CONTEXT_LINES), '--to', line.n + CONTEXT_LINES];
  return ['', nextStep(suggest('log', line.job, ...(repo === 'local' ? [] : ['--repo', repo]), ...range))];
}

export function renderFinding(issue: Issue, finding: FullFinding, suggest: Suggest): string[] {
  return [...heading(issue), ...findingLines(finding), ...readOn(finding, issue, suggest)];
}

function jobLines(report: VerdictReport, { inStream }: Issue): string[] {
  const { id, time, job, branch, verdict, sameAs, why, blame, proof, settledBy } = report;
  const place = [job, branch].filter(Boolean).join(' on ');
  const matched = `${verdict}${sameAs ? ` of ${sameAs}` : ''} (${settledBy})${why ? `: ${why}` : ''}`;
  const blamed = `blame ${blame}${proof ? `: ${proof}` : ''}`;
  return [
    ...hang('  ', `${id}  ${dim(minute(time))}  ${place}`),
    ...hang('    ', dim(matched)),
    ...(inStream ? [] : hang('    ', dim(blamed))),
  ];
}

export function renderIssue(
  { issue, finding, symptoms, verdicts, related, trace }: IssueDetail,
  suggest: Suggest,
): string[] {
  const rows = symptoms
    .slice(0, LISTED_SYMPTOMS)
    .map(({ fingerprint, jobs, title }) => [fingerprint.slice(0, 8), jobs, title]);
  const more = (all: unknown[], shown: number): string[] =>
    all.length > shown ? [dim(`  and ${all.length - shown} more; --json gives all`)] : [];
  return [
    ...heading(issue),
    ...related.flatMap(({ id, repo }, index) => field(index ? '' : 'Related', `#${id} in ${repo}: the same outage`)),
    ...(finding ? [...findingLines(finding), ''] : []),
    ...(trace.length > 0 ? [dim('investigation'), ...trace.map(renderStep), ''] : []),
    ...table(['symptom', 'jobs', ''], rows),
    ...more(symptoms, LISTED_SYMPTOMS),
    '',
    dim('latest jobs'),
    ...verdicts
      .slice(-LISTED_JOBS)
      .reverse()
      .flatMap((report) => jobLines(report, issue)),
    ...more(verdicts, LISTED_JOBS),
    ...(finding ? readOn(finding, issue, suggest) : []),
  ];
}
