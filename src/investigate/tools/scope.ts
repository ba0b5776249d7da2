import type { z } from 'zod';
import { BadInput } from '../../logs/bad-input.ts';
import { safeText } from '../../logs/read/redact.ts';
import type { AgentTool } from '../../models/agent.ts';
import type { Commits } from '../../sources/commits.ts';
import { Checkout } from '../../sources/git.ts';
import { findJobs, sampleCommits } from '../../store/clickhouse/jobs.ts';
import type { Job } from '../../store/job.ts';
import { reposNamed } from '../../store/postgres/repos.ts';
import type { Store } from '../../store/store.ts';
import { type History, loadHistories } from '../../triage/history.ts';

/** All that a tool may read: one repository's jobs, and its checkout. */
export interface Scope {
  store: Store;
  repo: string;
  /** The current folder may be any project's, so it counts only if it has one of this repository's commits. */
  checkout(): Promise<Checkout | undefined>;
  /** The checkout, or else the provider's history. */
  commits(): Promise<Commits | undefined>;
  historyAround(job: Job): Promise<History>;
  /** On the clock of `performance.now()`. */
  until?: number;
}

export function scopeOf(store: Store, repo: string, source: Commits | undefined): Scope {
  const checkout = source instanceof Checkout ? source : undefined;
  const historyAround = async ({ time }: Job): Promise<History> => {
    const known = await reposNamed(await store.postgres(), [repo]);
    return (
      await loadHistories(
        store,
        known.map((each) => ({ repo: each, from: time })),
      )
    ).get(repo) as History;
  };
  let isOwn: Promise<boolean> | undefined;
  const hasItsCommits = async (): Promise<boolean> => {
    for (const commit of await sampleCommits(store.clickhouse, repo)) if (await checkout?.has(commit)) return true;
    const [known] = await reposNamed(await store.postgres(), [repo]);
    return checkout !== undefined && known?.checkout === checkout.root;
  };
  const ownCheckout = async (): Promise<Checkout | undefined> => {
    isOwn ??= hasItsCommits();
    return (await isOwn) ? checkout : undefined;
  };
  return {
    store,
    repo,
    checkout: ownCheckout,
    commits: async () => (checkout ? ownCheckout() : source),
    historyAround,
  };
}

export interface Tool<Input = unknown> {
  description: string;
  input: z.ZodObject & z.ZodType<Input>;
  run(input: Input, scope: Scope): Promise<string>;
}

export const tool = <Shape extends z.ZodRawShape>(made: {
  description: string;
  input: z.ZodObject<Shape>;
  run(input: z.output<z.ZodObject<Shape>>, scope: Scope): Promise<string>;
}): Tool => made;

export async function jobIn({ store, repo }: Scope, id: string): Promise<Job> {
  const job = (await findJobs(store.clickhouse, id)).find((found) => found.repo === repo);
  if (!job) throw new BadInput(`${repo} has no job "${id}"`);
  return job;
}

/** No input can stop the investigation: a tool's failure comes back as text that the model can act on. */
export function bind(tools: Record<string, Tool>, scope: Scope): Record<string, AgentTool> {
  const explained = ({ message }: Error): string => `Error: ${safeText(message).slice(0, 600)}`;
  return Object.fromEntries(
    Object.entries(tools).map(([name, each]) => [
      name,
      { ...each, run: (input: unknown) => each.run(input, scope).catch(explained) },
    ]),
  );
}
