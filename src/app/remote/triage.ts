import { Problem } from '../../sources/problem.ts';
import { sourceOf } from '../../sources/providers/address.ts';
import { type Provider, ProviderError } from '../../sources/providers/provider.ts';
import { restateVerdicts } from '../../store/postgres/corrections.ts';
import { lastIssueId } from '../../store/postgres/issues.ts';
import { locksOn } from '../../store/postgres/locks.ts';
import { jobsOfRuns } from '../../store/postgres/syncing.ts';
import { type VerdictReport, verdictsOf } from '../../store/postgres/verdicts.ts';
import { type Answer, answerTo } from '../answers/answer.ts';
import type { Audience } from '../answers/send.ts';
import { issuesIn, type Pipeline } from '../pipeline.ts';
import { Connections } from './connections.ts';
import { redIn } from './focus.ts';
import { type RemoteOptions, type RemoteSource, readRemote } from './read.ts';
import type { Sync } from './sync.ts';

const COMMAND_LIMITS = { reserve: 0.2, patienceMs: 90_000 };

/** An answer that is ready before the rest has been read. With no focus, it is about the latest failures. */
export interface Lead {
  focus?: { name: string; jobs: number };
  answer: Answer;
  provider: Provider;
}

export interface RemoteRequest extends Omit<RemoteOptions, 'onFocus' | 'onLatest'> {
  onLead?: ((lead: Lead) => Promise<void>) | undefined;
  onWait?: ((message: string) => void) | undefined;
}

export interface RemoteRead extends Required<Pick<Audience, 'repo' | 'only'>> {
  provider: Provider;
  jobs: Awaited<ReturnType<typeof jobsOfRuns>>;
  lines: number;
  isWhole: boolean;
}

/** Reads a provider's jobs and judges them. The most wanted are judged first, so that they can be shown at once. */
export async function triageRemote(
  pipeline: Pipeline,
  source: RemoteSource,
  request: RemoteRequest,
): Promise<RemoteRead | undefined> {
  const { store } = pipeline;
  const sql = await store.postgres();
  const knownUntil = await lastIssueId(sql);
  const early: VerdictReport[] = [];
  const jobsOf = ({ provider, runs }: Sync): Promise<RemoteRead['jobs']> => jobsOfRuns(sql, provider.repo, [...runs]);
  const judge = async (sync: Sync): Promise<VerdictReport[]> => {
    await pipeline.checkouts.remember(new Map([[sync.provider.repo, '']]));
    await pipeline.judge([sync.provider.repo]);
    return verdictsOf(sql, await jobsOf(sync));
  };
  const connections = new Connections(store, { ...COMMAND_LIMITS, onWait: request.onWait });
  const { sync, isWhole } = await readRemote(store, connections, source, {
    ...request,
    async onFocus(sync, focus) {
      early.push(...(await judge(sync)));
      const { failed, jobs, gap } = await redIn(store, sync, focus);
      await pipeline.find(issuesIn(failed));
      await request.onLead?.({
        focus: { name: focus.name, jobs },
        answer: await answerTo(sql, failed, gap),
        provider: sync.provider,
      });
    },
    async onLatest(sync) {
      if (!request.onLead) return;
      early.push(...(await judge(sync)));
      await request.onLead({ answer: await answerTo(sql, early), provider: sync.provider });
    },
  });
  if (!sync) return undefined;
  const { provider, runs, lines } = sync;
  await judge(sync);
  // An issue that a late job opened a moment ago began with the earliest job that has come in since.
  const opened = issuesIn(early).filter((id) => id > knownUntil);
  await sql.locked(locksOn('judge', [provider.repo]), () =>
    restateVerdicts(sql, opened, { by: 'rule', why: 'an earlier job has the same issue' }),
  );
  await sync.checkRequests().catch((error) => {
    if (!(error instanceof ProviderError)) throw error;
    // The next triage asks again, so only what the user must change is worth a message.
    if (error.trouble === 'setup') request.onProblem(new Problem(sourceOf(source.address), error.message));
  });
  const jobs = await jobsOf(sync);
  const requests = new Set(jobs.map(({ pullRequest }) => pullRequest));
  return { repo: provider.repo, provider, jobs, lines, isWhole, only: { requests, runs } };
}
