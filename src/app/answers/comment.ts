import { createHash } from 'node:crypto';
import { ignoring, isTrouble, type Provider } from '../../sources/providers/provider.ts';
import { type DueRequest, markAnswered } from '../../store/postgres/answers.ts';
import { setRequestState } from '../../store/postgres/syncing.ts';
import type { Pipeline } from '../pipeline.ts';
import { focusOnRequest, redIn } from '../remote/focus.ts';
import { Sync } from '../remote/sync.ts';
import { type WhyRed, whyRed } from '../why-red.ts';
import { answerTo } from './answer.ts';
import { answerInMarkdown } from './markdown.ts';
import type { Audience } from './send.ts';

const MARKER = '<!-- culprit -->';
const MAX_TRIES = 5;

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex');

/** The store may know only some of a request's runs, or those of an older commit, so the provider is asked. */
async function redNow(
  pipeline: Pipeline,
  provider: Provider,
  number: number,
  { onProblem }: Audience,
): Promise<WhyRed | 'closed' | undefined> {
  const request = await provider.pullRequest(number).catch(ignoring('gone'));
  if (!request) return undefined;
  if (!request.isOpen) return 'closed';
  const focus = await focusOnRequest(provider, request);
  // Its jobs may all be uploads from another CI.
  if (focus.runs.length === 0) return undefined;
  const sync = new Sync(pipeline.store, provider, { onProblem });
  await sync.take(focus.runs);
  // Other workers may store jobs in between, which then have no verdict yet.
  for (let tries = 1; ; tries++) {
    await pipeline.judge([provider.repo]);
    const red = await redIn(pipeline.store, sync, focus);
    if (red.gap !== 'unread' || sync.unread.size > 0 || tries === MAX_TRIES) return red;
  }
}

/** Brings one request's comment up to date. It costs no call unless the store has news. */
export async function comment(
  pipeline: Pipeline,
  provider: Provider,
  due: DueRequest,
  audience: Audience,
): Promise<void> {
  const { repo, onSent } = audience;
  const { request, stamp, facts } = due;
  const sql = await pipeline.store.postgres();
  const bodyOf = async ({ failed, gap }: WhyRed): Promise<string> =>
    `${MARKER}\n${answerInMarkdown(await answerTo(sql, failed, gap), provider.jobUrl)}`;
  const mark = (news: string, sent: string, at = stamp): Promise<void> =>
    markAnswered(sql, { repo, kind: 'comment', subject: request, stamp: at, digest: `${news} ${sent}` });
  const [known, sent = ''] = due.digest?.split(' ') ?? [];
  const stored = await whyRed(pipeline.store, { repo, pullRequest: request });
  const news = digestOf(facts + (await bodyOf(stored)));
  if (news === known) return mark(news, sent);
  const red = (await redNow(pipeline, provider, request, audience)) ?? stored;
  if (red === 'closed') return setRequestState(sql, repo, request, false);
  const body = await bodyOf(red);
  if (red.jobs === 0 && red.gap !== 'unread') return mark('', sent);
  if (digestOf(body) !== sent) {
    const mayAdd = red.failed.length > 0;
    await provider.comment(request, { marker: MARKER, body, mayAdd }).catch(async (error) => {
      // A locked request would refuse every time.
      if (isTrouble(error, 'gone')) await mark(news, sent);
      throw error;
    });
    if (mayAdd || sent) onSent(`Answered pull request ${request} of ${repo}`);
  }
  // What could not be read is tried again with the next answers.
  await (red.gap === 'unread' ? mark('', digestOf(body), '') : mark(news, digestOf(body)));
}
