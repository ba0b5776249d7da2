import type { Commits } from '../sources/commits.ts';
import { Checkout, type Commit, MAX_COMMITS } from '../sources/git.ts';
import { ProviderError } from '../sources/providers/provider.ts';
import type { Facts, Job } from '../store/job.ts';
import type { Issue } from '../store/postgres/issues.ts';
import type { IssueSymptom } from '../store/postgres/symptoms.ts';
import { groupBy, type History, sameCommit, seriesOf, shortCommit } from '../triage/history.ts';
import { type Bracket, bracketOf } from './bracket.ts';
import { cluesOf } from './clues.ts';
import { type Comparison, comparisonOf, findDifferences } from './differences.ts';
import type { Difference, Evidence, Finding, Onset, Suspect } from './finding.ts';
import { endOf, findOnset, ratesAround } from './onset.ts';
import { outsideSignOf } from './outside.ts';
import { surveyOf } from './survey.ts';
import { onlyCandidate, rankSuspects } from './suspects.ts';

const EVIDENCE_SYMPTOMS = 3;
const EVIDENCE_LINES = 5;
/** What a runner brings along, so no commit is needed to change it. */
const FROM_OUTSIDE = /^(?:image version|runner|action )/;

/** What the pattern of an issue's failures shows, before anything is read. */
export interface Timeline {
  onset: Onset | null;
  bracket: Bracket;
  comparison: Comparison;
}

export function timelineOf(hitJobs: Job[], history: History): Timeline {
  const hits = new Set(hitJobs);
  const series = [...groupBy(hitJobs, seriesOf).values()].map((jobs) => jobs[0] as Job);
  const runs = series.flatMap((job) => history.runsOf(job)).sort((a, b) => a.time - b.time);
  const began = findOnset(runs, hits);
  const start = began ?? (hitJobs[0] as Job);
  const rates = (counts: (job: Job) => boolean): Onset['allCauses'] =>
    ratesAround(runs, start, endOf(runs, hits, start), counts);
  const onset = began && {
    time: new Date(began.time).toISOString(),
    ...rates((job) => hits.has(job)),
    allCauses: rates((job) => job.status === 'failed'),
  };
  return {
    onset: onset ?? null,
    bracket: bracketOf(runs, hits, start, history),
    comparison: comparisonOf(runs, hits, start),
  };
}

export interface Case extends Timeline {
  issue: Issue;
  symptoms: IssueSymptom[];
  facts: Map<string, Facts>;
  checkout: Commits | undefined;
}

/** The commits, or the reason why they are not to be had. */
async function commitsBetween(source: Commits, from: string, to: string): Promise<Commit[] | string> {
  const range = `${shortCommit(from)}..${shortCommit(to)}`;
  const lacking =
    source instanceof Checkout
      ? `the checkout lacks ${range}; fetch it, or name another with --checkout`
      : `the provider lacks ${range}; name a checkout that has it with --checkout`;
  try {
    return (await source.between(from, to)) ?? lacking;
  } catch (error) {
    if (!(error instanceof ProviderError)) throw error;
    return `${range} could not be fetched. ${error.message.replace(/\.$/, '')}`;
  }
}

/** Suspects, or the reason why there are none. */
async function findSuspects(
  { issue, symptoms, onset, bracket, checkout }: Case,
  differences: Difference[],
): Promise<Suspect[] | string> {
  const { firstBad, lastGood, steady, quietBefore } = bracket;
  if (issue.blame === 'infra') return 'the runner or an outside service failed';
  const comesAndGoes = !onset && (!steady || issue.blame === 'flaky');
  if (comesAndGoes && !quietBefore) return 'it comes and goes, and no commit marks its start';
  if (!firstBad.commit) return 'the jobs name no commit';
  if (!lastGood) return 'no earlier run of these jobs passed';
  if (sameCommit(lastGood.commit, firstBad.commit) && lastGood.base === firstBad.base) {
    return `${shortCommit(firstBad.commit)} passed before it failed, so something outside the repository changed`;
  }
  if (!checkout) return 'name a checkout with --checkout to rank the commits';
  const range = `${shortCommit(lastGood.commit)}..${shortCommit(firstBad.commit)}`;
  const commits = await commitsBetween(checkout, lastGood.commit, firstBad.commit);
  if (typeof commits === 'string') return commits;
  const sign = outsideSignOf(symptoms, bracket);
  const admitted = sign ? commits.filter(sign.admits) : commits;
  const survey = await surveyOf(checkout, firstBad.commit, admitted, symptoms);
  // The image is the likelier cause only if the failing code was found, and so could have pointed at a commit.
  const mayBeImage = survey.reaches.length > 0 && differences.some(({ fact }) => fact === 'image');
  const inDoubt = comesAndGoes || sign !== undefined || mayBeImage;
  const ranked = rankSuspects(admitted, cluesOf(symptoms), { ...survey, differences, inDoubt });
  const mayBeOutside = sign || differences.some(({ fact }) => FROM_OUTSIDE.test(fact));
  const readCount = commits.filter(({ unread }) => !unread).length;
  const sawAll = readCount === commits.length;
  const suspects =
    ranked.length === 0 && sawAll && steady && !mayBeOutside && issue.blame !== 'flaky'
      ? onlyCandidate(commits)
      : ranked;
  const read = !sawAll || readCount === MAX_COMMITS ? `the latest ${readCount} commits of ${range}` : range;
  return suspects.length > 0 ? suspects : `${sign ? `${sign.note}, and ` : ''}nothing in ${read} relates to the error`;
}

function evidenceOf(symptoms: IssueSymptom[]): Evidence[] {
  return symptoms
    .slice(0, EVIDENCE_SYMPTOMS)
    .flatMap(({ job, lines }) => lines.slice(0, EVIDENCE_LINES).map((line) => ({ job, ...line })));
}

function causeOf({ title, blame }: Issue, [suspect]: Suspect[], [difference]: Difference[]): string {
  const stated = title.replace(/[.:]$/, '');
  if (suspect)
    return `${stated}. Most likely from ${shortCommit(suspect.commit)} "${suspect.subject}": ${suspect.why}.`;
  if (blame === 'infra') return `${stated}. The runner or an outside service failed.`;
  if (blame === 'flaky') return `${stated}. The same code also passes.`;
  return difference ? `${stated}. What differs: ${difference.text}.` : stated;
}

/** All that counting, dates and git can say about an issue. Where they show nothing, the notes say so. */
export async function investigateByCode(subject: Case): Promise<Finding> {
  const { issue, onset, bracket } = subject;
  const differences = findDifferences(subject.comparison, subject.facts);
  const found = await findSuspects(subject, differences);
  const suspects = typeof found === 'string' ? [] : found;
  const hasStart = issue.blame !== 'infra' && (onset !== null || (bracket.steady && issue.blame !== 'flaky'));
  return {
    issue: issue.id,
    cause: causeOf(issue, suspects, differences),
    blame: issue.blame,
    onset,
    lastGood: (hasStart && bracket.lastGood?.commit) || null,
    firstBad: (hasStart && bracket.firstBad.commit) || null,
    suspects,
    differences,
    evidence: evidenceOf(subject.symptoms),
    notes: [
      ...(onset ? [] : ['No onset: the jobs show no clear change in the failure rate.']),
      ...(typeof found === 'string' ? [`No suspect: ${found}.`] : []),
    ],
    usd: 0,
  };
}
