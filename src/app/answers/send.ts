import { createHash } from 'node:crypto';
import type { FullFinding } from '../../investigate/conclusion.ts';
import { ignoring, type Provider } from '../../sources/providers/provider.ts';
import { issuesToAnnounce, markAnswered, requestsToAnswer, runsToRerun } from '../../store/postgres/answers.ts';
import { findingOf } from '../../store/postgres/issues.ts';
import { locksOn } from '../../store/postgres/locks.ts';
import { setRequestState } from '../../store/postgres/syncing.ts';
import type { Store } from '../../store/store.ts';
import { DAY_MS } from '../../triage/history.ts';
import type { Answering } from '../config.ts';
import { findIssue } from '../issues.ts';
import { BACKFILL_MS } from '../remote/sync.ts';
import { whyRed } from '../why-red.ts';
import { answerTo } from './answer.ts';
import { answerInMarkdown } from './markdown.ts';
import { announcementOf, postToSlack } from './slack.ts';

const MARKER = '<!-- culprit -->';
/** A backfill's older finds are history, and are neither announced nor run again. */
const NEWS_MS = DAY_MS;

export interface Audience extends Answering {
  repo: string;
  provider?: Provider | undefined;
  /** Keeps comments and re-runs to what was asked for. */
  only?: { requests: Set<number>; runs: Set<string> } | undefined;
  onSent(what: string): void;
}

/** Each is tried, whatever becomes of the others. */
async function eachAlone<T>(items: T[], send: (item: T) => Promise<void>): Promise<void> {
  const errors: unknown[] = [];
  for (const item of items) await send(item).catch((error) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}

async function comment(store: Store, provider: Provider, { repo, only, onSent }: Audience): Promise<void> {
  const sql = await store.postgres();
  const due = await requestsToAnswer(sql, repo, only ? 0 : Date.now() - BACKFILL_MS);
  await eachAlone(
    due.filter(({ request }) => only?.requests.has(request) ?? true),
    async ({ request, stamp, digest: sent }) => {
      const answer = await answerTo(sql, (await whyRed(store, { repo, pullRequest: request })).failed);
      const body = `${MARKER}\n${answerInMarkdown(answer, provider.jobUrl.bind(provider))}`;
      const digest = createHash('sha256').update(body).digest('hex');
      if (digest !== sent) {
        const isOpen = (await provider.pullRequest(request).catch(ignoring('gone')))?.isOpen;
        if (!isOpen) return setRequestState(sql, repo, request, false);
        await provider.comment(request, { marker: MARKER, body, mayAdd: answer.causes.length > 0 });
        if (answer.causes.length > 0 || sent) onSent(`Answered pull request ${request} of ${repo}`);
      }
      await markAnswered(sql, { repo, kind: 'comment', subject: request, stamp, digest });
    },
  );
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
      if (now?.outcome === 'failed') {
        await provider.rerun(run);
        onSent(`Ran the failed jobs of run ${run} of ${repo} again`);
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
export async function sendAnswers(store: Store, audience: Audience): Promise<void> {
  const { provider, slackUrl } = audience;
  const senders = [
    ...(provider && audience.comment ? [() => comment(store, provider, audience)] : []),
    ...(provider && audience.rerun ? [() => rerun(store, provider, audience)] : []),
    ...(slackUrl ? [() => announce(store, slackUrl, audience)] : []),
  ];
  if (senders.length === 0) return;
  await (await store.postgres()).locked(locksOn('answer', [audience.repo]), () => eachAlone(senders, (send) => send()));
}
