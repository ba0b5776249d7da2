import type { Case } from '../../fix/case.ts';
import { StepReader } from '../../fix/job-steps.ts';
import { investigateIssues, type Subject } from '../../investigate/investigate.ts';
import { Checkout } from '../../sources/git.ts';
import { scanLines } from '../../store/clickhouse/lines.ts';
import type { Job } from '../../store/job.ts';
import { leadingLines } from '../../store/postgres/answers.ts';
import { reposNamed } from '../../store/postgres/repos.ts';
import type { Store } from '../../store/store.ts';
import { openCheckout } from '../checkouts.ts';
import { Refusal } from '../errors.ts';
import { findIssue } from '../issues.ts';

export interface OpenCase extends Case {
  checkout: Checkout;
  /** Where the repository is at a provider, if its jobs came from one. */
  source: string | null;
}

export async function openCase(store: Store, id: number, folder: string | undefined): Promise<OpenCase> {
  const sql = await store.postgres();
  const found = await findIssue(sql, id);
  if (found.inStream) throw new Refusal(`Issue ${found.id} is in a stream of events, and has no job to reproduce.`);
  const [repo] = await reposNamed(sql, [found.repo]);
  const checkout =
    (await openCheckout(folder)) ?? (await Checkout.open(repo?.checkout ?? '.')) ?? (await Checkout.open('.'));
  if (!checkout)
    throw new Refusal(
      `A fix needs git, and a clone of ${found.repo}. Run this inside one, or name it with --checkout.`,
    );
  const subjects = await investigateIssues(store, [found], { checkoutOf: async () => checkout });
  const { issue, finding, symptoms, facts } = subjects[0] as Subject;
  const { hits, history } = facts;
  const job = (hits.findLast((hit) => history.isOnDefault(hit)) ?? hits.at(-1)) as Job;
  const reader = new StepReader();
  await scanLines(store.clickhouse, [job], () => reader.add);
  const failedAt = (await leadingLines(sql, [job]))[0]?.lines.find(({ n }) => n > 0)?.n ?? Infinity;
  const steps = reader.steps.filter(({ n }) => n <= failedAt);
  return {
    issue,
    finding,
    symptoms,
    job,
    steps,
    defaultBranch: history.defaultBranch,
    checkout,
    source: repo?.source ?? null,
  };
}
