import { BadInput } from '../logs/bad-input.ts';
import { PassingLines } from '../logs/baseline.ts';
import type { LineKind } from '../logs/line.ts';
import { ProviderError } from '../sources/providers/provider.ts';
import { failedTestsOf, readLog, scanLines } from '../store/clickhouse/lines.ts';
import type { Job } from '../store/job.ts';
import { currentIssueId, jobsOfIssues, listIssues } from '../store/postgres/issues.ts';
import { type History, sameCommit } from '../triage/history.ts';
import type { Bracket } from './bracket.ts';
import type { Claim } from './claim.ts';
import type { Evidence, Suspect } from './finding.ts';
import { jobIn, type Scope } from './tools/scope.ts';

const COMPARED_JOBS = 8;
/** Passing jobs print a line "as often" from this share of the failing jobs' rate. */
const AS_OFTEN = 0.75;
const MIN_QUOTE_CHARS = 6;

/** What a claim is checked against. */
export interface Facts {
  issue: number;
  scope: Scope;
  history: History;
  /** The jobs that the issue hit, oldest first. */
  hits: Job[];
  /** The first of them since the onset. */
  first: Job;
  bracket: Bracket;
  /** In a stream: whether a line is one of the events that the issue is about. */
  isAbout?: ((line: Evidence) => Promise<boolean>) | undefined;
}

const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** The whole line that a quote stands in. It throws `BadInput` if it doesn't. */
export async function locate(
  scope: Scope,
  { job: id, n, text }: Evidence,
): Promise<{ job: Job; line: string; kind: LineKind }> {
  const job = await jobIn(scope, id);
  const texts =
    n === 0
      ? (await failedTestsOf(scope.store.clickhouse, [job])).flatMap(({ name, detail }) => [
          name,
          ...detail.split('\n'),
        ])
      : [];
  const [stored] = n > 0 ? ((await readLog(scope.store.clickhouse, job, n, n).next()).value ?? []) : [];
  if (stored) texts.push(stored.text);
  const quote = squeezed(text).replace(/…$/, '');
  const line = texts.find((each) =>
    quote.length >= MIN_QUOTE_CHARS ? squeezed(each).includes(quote) : quote && squeezed(each) === quote,
  );
  if (line === undefined) throw new BadInput(`line ${n} of job ${id} does not say "${text}"`);
  return { job, line, kind: stored?.kind ?? 'output' };
}

const spread = (jobs: Job[]): Job[] => jobs.filter((_, at) => at % Math.ceil(jobs.length / COMPARED_JOBS) === 0);

/** For each line, the share of these jobs that print it or the words quoted from it. */
async function sharesPrinting(
  { store }: Scope,
  jobs: Job[],
  cited: { line: string; text: string }[],
): Promise<number[]> {
  const wanted = cited.map(({ line }) => {
    const alike = new PassingLines();
    alike.add(line);
    return alike;
  });
  const printing = cited.map(() => new Set<Job>());
  await scanLines(store.clickhouse, jobs, (job) => ({ text }) => {
    for (const [at, quote] of cited.entries())
      if (text.includes(quote.text) || wanted[at]?.has(text)) printing[at]?.add(job);
  });
  return printing.map(({ size }) => size / (jobs.length || 1));
}

async function faultsOfEvidence(
  evidence: Evidence[],
  { issue, scope, history, hits, first, isAbout }: Facts,
): Promise<string[]> {
  const faults: string[] = [];
  const cited: (Evidence & { line: string; from: Job; kind: LineKind })[] = [];
  for (const quote of evidence) {
    try {
      const { job, ...found } = await locate(scope, quote);
      cited.push({ ...quote, ...found, from: job });
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      faults.push(error.message);
    }
  }
  if (isAbout) {
    const isProven = (await Promise.all(cited.map(isAbout))).includes(true);
    return isProven ? faults : [...faults, 'none of the events that this issue is about is quoted'];
  }
  const failing = spread(hits.filter(({ lastLine }) => lastLine > 0));
  const ownPasses = new Set(
    [first, ...failing, ...cited.map(({ from }) => from)].flatMap((job) => history.passingLogs(job, COMPARED_JOBS)),
  );
  const passing = spread(
    ownPasses.size > 0
      ? [...ownPasses]
      : history.jobs.filter(({ status, log }) => status === 'passed' && log === 'whole'),
  );
  const [inFailing, inPassing] = [
    await sharesPrinting(scope, failing, cited),
    await sharesPrinting(scope, passing, cited),
  ];
  for (const [at, { from, n, text }] of cited.entries()) {
    // A line of a passing job is evidence by the failing ones' lack of it.
    const [own = 0, other = 0] =
      from.status === 'passed' ? [inPassing[at], inFailing[at]] : [inFailing[at], inPassing[at]];
    if (n > 0 && other > 0 && other >= own * AS_OFTEN)
      faults.push(`passing and failing jobs alike print "${text}", so it is no evidence`);
  }
  // In a service, the issue may have hit more jobs since the investigation began.
  const hitByNow = new Set((await jobsOfIssues(await scope.store.postgres(), [issue])).map(({ id }) => id));
  const isOfThisSpell = ({ id, time }: Job): boolean =>
    hitByNow.has(id) && (time >= (hits[0]?.time ?? 0) || !history.job(id));
  if (!cited.some(({ from, kind }) => kind !== 'exit' && isOfThisSpell(from)))
    faults.push('no line is quoted from a job that this issue hit, beyond its exit code');
  return faults;
}

/** The suspect with its full hash and subject, or what is wrong with it. */
async function checkSuspect(
  { commit, why }: Claim['suspects'][0],
  { scope, history, first, bracket }: Facts,
): Promise<Suspect | string> {
  const checkout = await scope.commits();
  const known = await checkout?.describe(commit);
  const [run] = history.onCommit(commit);
  if (!known && !run) return `there is no commit ${commit}`;
  const holds = async ({ commit: head, base, time }: Job): Promise<boolean> => {
    const held = await Promise.all(
      [head, base].filter(Boolean).map((tested) => known && checkout?.holds(tested, known.hash)),
    );
    return (
      held.includes(true) || sameCommit(commit, head) || (!held.includes(false) && (known ?? (run as Job)).time <= time)
    );
  };
  // A branch that failed first may have been squashed, so the default branch's first failure counts too.
  const { firstBad, lastGood, steady } = bracket;
  if (!(await holds(first)) && !(await holds(firstBad)))
    return `commit ${commit} is not in the code that first failed, in job ${firstBad.id}`;
  const passed = steady && lastGood && known && (await checkout?.holds(lastGood.commit, known.hash));
  if (passed) return `job ${lastGood.id} passed with commit ${commit}, so that did not start the failures`;
  return { commit: known?.hash ?? run?.commit ?? commit, subject: known?.subject ?? '', why };
}

function faultOfBlame({ blame }: Claim, { history, hits }: Facts): string[] {
  if (blame === 'main' && !hits.some((job) => history.isOnDefault(job)))
    return ['blame is main, but the default branch never shows this failure'];
  const passesToo = hits.some((job) => history.onSameCode(job).some(({ status }) => status === 'passed'));
  return blame === 'flaky' && !passesToo ? ['blame is flaky, but no job passed on the same code'] : [];
}

/** Two issues are merged only on proof from both. */
async function faultOfSameIssue({ sameAsIssue, evidence }: Claim, { scope }: Facts): Promise<string[]> {
  if (sameAsIssue === undefined) return [];
  const sql = await scope.store.postgres();
  const [other] = await listIssues(sql, [(await currentIssueId(sql, sameAsIssue)) ?? 0]);
  if (other?.repo !== scope.repo) return [`${scope.repo} has no issue ${sameAsIssue}`];
  const jobs = await jobsOfIssues(sql, [other.id]);
  return jobs.some(({ id }) => evidence.some(({ job }) => job === id))
    ? []
    : [`no line is quoted from a job of issue ${sameAsIssue}, such as ${jobs.at(-1)?.id}`];
}

/** A claim with no faults is verified. */
export async function verify(claim: Claim, facts: Facts): Promise<{ faults: string[]; suspects: Suspect[] }> {
  const check = (suspect: Claim['suspects'][0]): Promise<Suspect | string> =>
    checkSuspect(suspect, facts).catch((error: unknown) => {
      if (!(error instanceof ProviderError)) throw error;
      return `commit ${suspect.commit} could not be checked: ${error.message.replace(/\.$/, '')}`;
    });
  const suspects = await Promise.all(claim.suspects.map(check));
  const faults = [
    ...(await faultsOfEvidence(claim.evidence, facts)),
    ...suspects.filter((each) => typeof each === 'string'),
    ...faultOfBlame(claim, facts),
    ...(await faultOfSameIssue(claim, facts)),
  ];
  return { faults, suspects: suspects.filter((each) => typeof each !== 'string') };
}
