import type { Cascade } from '../decide/cascade.ts';
import type { Claim } from '../investigate/claim.ts';
import type { Conclusion, FullFinding } from '../investigate/conclusion.ts';
import { investigateIssues, type Subject } from '../investigate/investigate.ts';
import type { Investigated, Investigator } from '../investigate/planning/investigator.ts';
import type { Step } from '../investigate/planning/trace.ts';
import { verify } from '../investigate/verify.ts';
import {
  conclusionsOf,
  saveInvestigation,
  traceOf,
  uninvestigated,
  wasSplit,
} from '../store/postgres/investigations.ts';
import { currentIssueId, type Issue, listIssues } from '../store/postgres/issues.ts';
import { locksOn } from '../store/postgres/locks.ts';
import type { Store } from '../store/store.ts';
import { Checkouts } from './checkouts.ts';
import { mergeIssues } from './corrections.ts';
import { findIssue } from './issues.ts';
import { withLiveTrace } from './live-trace.ts';

/** An issue not seen in its repository's last few days has stopped, and is not worth a model's time. */
const STILL_HAPPENING_DAYS = 3;

export interface Found {
  issue: Issue;
  finding: FullFinding;
}

interface Setting {
  store: Store;
  checkouts: Checkouts;
  cascade: Cascade;
}

async function subjectOf({ store, checkouts }: Setting, id: number): Promise<Subject> {
  const [subject] = await investigateIssues(store, [await findIssue(await store.postgres(), id)], checkouts);
  return subject as Subject;
}

/** Saves what came of an investigation, and merges the issue into one that a verified finding names. No model undoes a split. */
async function conclude(setting: Setting, { id, repo }: Issue, conclusion: Conclusion, trace: Step[]): Promise<Found> {
  const { store, cascade } = setting;
  const sql = await store.postgres();
  await saveInvestigation(sql, id, conclusion, trace);
  const named = conclusion.standing === 'verified' && conclusion.claim?.sameAsIssue;
  const current = named && (await currentIssueId(sql, named));
  const [other] = current && current !== id ? await listIssues(sql, [current]) : [];
  if (other?.repo === repo && other.state === 'open' && !(await wasSplit(sql, [id, other.id]))) {
    const merged = await mergeIssues(store, cascade, [Math.min(id, other.id), Math.max(id, other.id)], 'frontier');
    // This finding is the one that has seen both.
    await saveInvestigation(sql, merged.id, conclusion, trace);
  }
  return subjectOf(setting, id);
}

async function owedOn(store: Store, { id }: Issue): Promise<Investigated | undefined> {
  const sql = await store.postgres();
  const conclusion = (await conclusionsOf<Conclusion>(sql, [id])).get(id);
  return conclusion?.isOwed ? { conclusion, trace: await traceOf<Step>(sql, id) } : undefined;
}

async function withModels(
  store: Store,
  investigator: Investigator,
  subject: Subject,
  byName: boolean,
): Promise<Investigated> {
  const owed = await owedOn(store, subject.issue);
  return withLiveTrace(await store.postgres(), subject.issue.id, (onTrace) =>
    investigator.investigate(subject, { byName, owed, onTrace }),
  );
}

async function settingOf(store: Store, cascade: Cascade, checkout: string | undefined): Promise<Setting> {
  return { store, checkouts: await Checkouts.open(store, checkout), cascade };
}

/** Asked for by name, an issue always gets the planner, if there is one. */
export async function investigate(
  store: Store,
  investigator: Investigator,
  { id, checkout }: { id: number; checkout?: string | undefined },
): Promise<Found> {
  const setting = await settingOf(store, investigator.cascade, checkout);
  const subject = await subjectOf(setting, id);
  if (!investigator.hasModels) return subject;
  const { conclusion, trace } = await withModels(store, investigator, subject, true);
  // A try that came to nothing doesn't replace a verified finding.
  const isWorse = subject.finding.standing === 'verified' && conclusion.standing !== 'verified';
  if (!isWorse) return conclude(setting, subject.issue, conclusion, trace);
  const { faults, usd } = conclusion;
  return {
    issue: subject.issue,
    finding: { ...subject.finding, faults, usd },
  };
}

/** A finding from the user's own agent goes through the same checks. Only a verified one is kept. */
export async function submitFinding(
  store: Store,
  cascade: Cascade,
  { id, claim, checkout }: { id: number; claim: Claim; checkout?: string | undefined },
): Promise<string[] | Found> {
  const setting = await settingOf(store, cascade, checkout);
  const subject = await subjectOf(setting, id);
  const { faults, suspects } = await verify(claim, subject.facts);
  return faults.length > 0
    ? faults
    : conclude(setting, subject.issue, { standing: 'verified', by: 'mcp', claim, suspects, faults, usd: 0 }, []);
}

/** Issues that still wait for a model, and why. */
export interface Owed {
  issues: number[];
  why: string;
}

/** Investigates these repositories' live issues, the costliest first, until a model or the day's budget gives out. */
export async function investigateWaiting(
  store: Store,
  investigator: Investigator,
  { repos, checkouts }: { repos: string[]; checkouts: Checkouts },
): Promise<Owed | undefined> {
  if (!investigator.hasModels) return undefined;
  const sql = await store.postgres();
  const setting = { store, checkouts, cascade: investigator.cascade };
  const waiting = (): Promise<number[]> => uninvestigated(sql, repos, STILL_HAPPENING_DAYS);
  const subjects = await investigateIssues(store, await listIssues(sql, await waiting()), checkouts);
  subjects.sort((a, b) => b.finding.secondsLost - a.finding.secondsLost || b.issue.jobs - a.issue.jobs);
  for (const [at, subject] of subjects.entries()) {
    const { issue } = subject;
    const conclusion = await sql.locked(locksOn('investigate', [issue.id]), async () => {
      // Another process may have investigated it meanwhile, or an earlier finding merged it away.
      if (!(await waiting()).includes(issue.id)) return undefined;
      const done = await withModels(store, investigator, subject, false);
      await conclude(setting, issue, done.conclusion, done.trace);
      return done.conclusion;
    });
    if (conclusion?.isOwed)
      return { issues: subjects.slice(at).map(({ issue }) => issue.id), why: conclusion.faults.join('; ') };
  }
  return undefined;
}
