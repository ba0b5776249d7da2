import type { FullFinding } from '../../investigate/conclusion.ts';
import type { Problem } from '../../sources/problem.ts';
import { ignoring, type Provider, type Run } from '../../sources/providers/provider.ts';
import { issuesToAnnounce, markAnswered, requestsToAnswer, runsToRerun } from '../../store/postgres/answers.ts';
import { findingOf } from '../../store/postgres/issues.ts';
import { locksOn } from '../../store/postgres/locks.ts';
import type { Store } from '../../store/store.ts';
import { DAY_MS } from '../../triage/history.ts';
import type { Answering } from '../config.ts';
import { findIssue } from '../issues.ts';
import type { Pipeline } from '../pipeline.ts';
import { BACKFILL_MS } from '../remote/sync.ts';
import { comment } from './comment.ts';
import { announcementOf, postToSlack } from './slack.ts';

/** A backfill's older finds are history, and are neither announced nor run again. */
const NEWS_MS = DAY_MS;

export interface Audience extends Answering {
  repo: string;
  provider?: Provider | undefined;
  /** Keeps comments and re-runs to what was asked for. */
  only?: { requests: Set<number>; runs: Set<string> } | undefined;
  onSent(what: string): void;
  onProblem(problem: Problem): void;
}

/** Each is tried, whatever becomes of the others. */
async function eachAlone<T>(items: T[], send: (item: T) => Promise<void>): Promise<void> {
  const errors: unknown[] = [];
  for (const item of items) await send(item).catch((error) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}

async function comments(pipeline: Pipeline, provider: Provider, audience: Audience): Promise<void> {
  const { repo, only } = audience;
  const due = await requestsToAnswer(await pipeline.store.postgres(), repo, only ? 0 : Date.now() - BACKFILL_MS);
  await eachAlone(
    due.filter(({ request }) => only?.requests.has(request) ?? true),
    (request) => comment(pipeline, provider, request, audience),
  );
}

/** The store doesn't know a run that is under way, which a re-run of older code could cancel or deploy over. */
async function isOvertaken(provider: Provider, { time, branch, workflow, commit }: Run): Promise<boolean> {
  for await (const page of provider.runs({ since: time, branch }))
    if (page.some((run) => run.time > time && run.workflow === workflow && run.commit !== commit)) return true;
  return false;
}

/** A re-run changes its run's stamp, so a kill before it is recorded can't lead to a second. */
async function rerun(store: Store, provider: Provider, { repo, only, onSent }: Audience): Promise<void> {
  const sql = await store.postgres();
  const due = await runsToRerun(sql, repo, Date.now() - NEWS_MS);
  await eachAlone(
    due.filter(({ run }) => only?.runs.has(run) ?? true),
    async ({ run, stamp }) => {
      const now = await provider.run(run).catch(ignoring('gone'));
      if (now && now.stamp !== stamp) return;
      if (now?.outcome === 'failed' && !(await isOvertaken(provider, now))) {
        // The provider may refuse for good, as for an archived repository.
        const isStarted = await provider.rerun(run).then(() => true, ignoring('gone'));
        if (isStarted) onSent(`Ran the failed jobs of run ${run} of ${repo} again`);
      }
      await markAnswered(sql, { repo, kind: 'rerun', subject: run, stamp });
    },
  );
}

async function announce(store: Store, url: string, { repo, onSent }: Audience): Promise<void> {
  const sql = await store.postgres();
  for (const { id, stamp } of await issuesToAnnounce(sql, repo, Date.now() - NEWS_MS)) {
    await postToSlack(url, announcementOf(await findIssue(sql, id), await findingOf<FullFinding>(sql, id)));
    await markAnswered(sql, { repo, kind: 'announcement', subject: id, stamp });
    onSent(`Announced issue ${id}`);
  }
}

/** Sends what the user has opted in to. What is due follows from the store, so nothing is lost to a kill or an outage. */
export async function sendAnswers(pipeline: Pipeline, audience: Audience): Promise<void> {
  const { store } = pipeline;
  const { provider, slackUrl } = audience;
  const senders = [
    ...(provider && audience.comment ? [() => comments(pipeline, provider, audience)] : []),
    ...(provider && audience.rerun ? [() => rerun(store, provider, audience)] : []),
    ...(slackUrl ? [() => announce(store, slackUrl, audience)] : []),
  ];
  if (senders.length === 0) return;
  await (await store.postgres()).locked(locksOn('answer', [audience.repo]), () => eachAlone(senders, (send) => send()));
}
