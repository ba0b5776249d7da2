import type { Cascade } from '../decide/cascade.ts';
import type { TierName } from '../decide/tiers/tier.ts';
import { investigateIssues } from '../investigate/investigate.ts';
import {
  mergeInto,
  moveOut,
  restateVerdicts,
  retitle,
  type Split,
  sightingsOf,
  undoPartedMatches,
} from '../store/postgres/corrections.ts';
import { dropInvestigations, mergeInvestigations } from '../store/postgres/investigations.ts';
import { type Issue, listIssues, markResolved, nextIssueId, saveIssues } from '../store/postgres/issues.ts';
import { locksOn } from '../store/postgres/locks.ts';
import { markStale, reposNamed } from '../store/postgres/repos.ts';
import type { Sql } from '../store/postgres/sql.ts';
import { originalsOf } from '../store/postgres/symptom-search.ts';
import { symptomsOf } from '../store/postgres/symptoms.ts';
import type { Store } from '../store/store.ts';
import { type History, loadHistories } from '../triage/history.ts';
import { type Pair, teachSameCause } from '../triage/near/same-cause.ts';
import { likelyFix } from '../triage/regression.ts';
import { settle } from '../triage/settle.ts';
import { planSplit } from '../triage/split.ts';
import { Checkouts } from './checkouts.ts';
import { Refusal } from './errors.ts';
import { findIssue } from './issues.ts';

/** Makes a change to issues in one transaction, and then brings verdicts, blame and findings in line with it. */
async function correct(
  store: Store,
  { id, by }: { id: number; by: TierName },
  change: (sql: Sql) => Promise<number[]>,
): Promise<Issue[]> {
  const postgres = await store.postgres();
  const { repo } = await findIssue(postgres, id);
  const ids = await postgres.locked(locksOn('judge', [repo]), () =>
    postgres.transaction(async (sql) => {
      const changed = await change(sql);
      await restateVerdicts(sql, changed, { by, why: 'their issues were merged' });
      await markStale(sql, changed);
      return changed;
    }),
  );
  const checkouts = await Checkouts.open(store);
  await settle(store, checkouts, [repo]);
  const issues = (await listIssues(postgres, ids)).sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  await investigateIssues(store, issues, checkouts);
  return issues;
}

/** An issue's leading symptom, with that of each of the others. */
async function leadingPairs(sql: Sql, issue: number, others: number[]): Promise<Pair[]> {
  const [known] = await originalsOf(sql, issue, 1);
  const pairs: Pair[] = [];
  for (const other of others)
    for (const latest of await originalsOf(sql, other, 1)) if (known) pairs.push([known, latest]);
  return pairs;
}

/** Makes several issues one, under the number and title of the first. */
export async function mergeIssues(
  store: Store,
  cascade: Cascade,
  ids: number[],
  by: TierName = 'person',
): Promise<Issue> {
  let pairs: Pair[] = [];
  const [merged] = await correct(store, { id: ids[0] as number, by }, async (sql) => {
    const issues: Issue[] = [];
    for (const id of ids) issues.push(await findIssue(sql, id));
    const target = issues[0] as Issue;
    const foreign = issues.find((issue) => issue.repo !== target.repo);
    if (foreign)
      throw new Refusal(
        `Issue ${target.id} belongs to ${target.repo} and issue ${foreign.id} to ${foreign.repo}, so they can't be merged.`,
      );
    const others = issues.map((issue) => issue.id).filter((id) => id !== target.id);
    pairs = await leadingPairs(sql, target.id, others);
    await mergeInto(sql, target.id, others);
    await mergeInvestigations(sql, target.id, others);
    return [target.id];
  });
  teachSameCause(cascade, pairs, true);
  return merged as Issue;
}

export interface SplitRequest {
  jobs: string[];
  /** Fingerprints, or the starts of them. */
  symptoms: string[];
}

async function chooseSplit(sql: Sql, issue: number, { jobs, symptoms }: SplitRequest): Promise<Split> {
  const sightings = await sightingsOf(sql, issue);
  const fingerprints = [...new Set(sightings.map((sighting) => sighting.fingerprint))];
  const pick = (kind: string, wanted: string, matches: string[]): string => {
    if (matches.length === 1) return matches[0] as string;
    throw new Refusal(
      `Issue ${issue} has ${matches.length > 1 ? 'more than one' : 'no'} ${kind} "${wanted}". "culprit issues show ${issue}" lists them.`,
    );
  };
  const ids = [...new Set(sightings.map((sighting) => sighting.job))];
  const leavingJobs = jobs.map((job) =>
    ids.includes(job)
      ? job
      : pick(
          'job',
          job,
          ids.filter((id) => id.startsWith(`${job}@`)),
        ),
  );
  const leavingSymptoms = symptoms.map((start) =>
    pick(
      'symptom',
      start,
      fingerprints.filter((fingerprint) => fingerprint.startsWith(start)),
    ),
  );
  if (new Set(leavingJobs).size === ids.length || new Set(leavingSymptoms).size === fingerprints.length) {
    throw new Refusal(`That would leave nothing in issue ${issue}.`);
  }
  return symptoms.length > 0 ? { fingerprints: leavingSymptoms } : planSplit(sightings, leavingJobs);
}

/** Moves some of an issue's jobs or symptoms to a new issue. */
export async function splitIssue(
  store: Store,
  cascade: Cascade,
  { id, ...request }: SplitRequest & { id: number },
): Promise<{ issues: Issue[]; split: Split }> {
  let split: Split = { jobs: [] };
  const issues = await correct(store, { id, by: 'person' }, async (sql) => {
    const issue = await findIssue(sql, id);
    split = await chooseSplit(sql, issue.id, request);
    const created = await nextIssueId(sql);
    await saveIssues(sql, [{ ...issue, id: created }]);
    await moveOut(sql, issue.id, created, split);
    await undoPartedMatches(sql, [created, issue.id]);
    await dropInvestigations(sql, [issue.id]);
    for (const changed of [created, issue.id]) {
      const titles = (await symptomsOf(sql, [changed])).map((symptom) => symptom.title);
      if (titles[0] && !titles.includes(issue.title)) await retitle(sql, changed, titles[0]);
    }
    return [created, issue.id];
  });
  const [created, rest] = issues as [Issue, Issue];
  teachSameCause(cascade, await leadingPairs(await store.postgres(), rest.id, [created.id]), false);
  return { issues, split };
}

/** Marks an issue as fixed, by `commit` if one is named. If it then shows on code that holds the fix, it has regressed. */
export async function resolveIssue(
  store: Store,
  id: number,
  { commit, checkout }: { commit?: string; checkout?: string },
): Promise<Issue> {
  const checkouts = await Checkouts.open(store, checkout);
  const postgres = await store.postgres();
  const issue = await findIssue(postgres, id);
  if (issue.closedBy === 'person' && !commit) return issue;
  const named =
    commit &&
    ((await (await checkouts.checkoutOf(issue.repo))?.resolve(commit)) ??
      /^[0-9a-f]{7,64}$/.exec(commit.toLowerCase())?.[0]);
  if (commit && !named)
    throw new Refusal(`"${commit}" is not a commit. Give its hash, or name the checkout with --checkout.`);
  const repos = await reposNamed(postgres, [issue.repo]);
  const histories = await loadHistories(
    store,
    repos.map((repo) => ({ repo, from: issue.lastSeen })),
  );
  await markResolved(postgres, issue, named || likelyFix(issue, histories.get(issue.repo) as History));
  return findIssue(postgres, id);
}
