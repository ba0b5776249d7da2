import type { FullFinding } from '../../investigate/conclusion.ts';
import type { Issue } from '../../store/postgres/issues.ts';
import { shortCommit } from '../../triage/history.ts';
import { Refusal } from '../errors.ts';
import { code } from './inert.ts';

const TIMEOUT_MS = 15_000;
const TEXT_CHARS = 300;
const NAMED_JOBS = 3;

/** Slack reads `<!channel>` and `<url|text>` even inside code. */
const quoted = (text: string): string =>
  code(text, TEXT_CHARS).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

export function announcementOf(issue: Issue, finding: FullFinding | undefined): string {
  const [suspect] = finding?.suspects ?? [];
  return [
    `*${issue.regressed ? 'Regression' : 'New issue'} ${issue.id}* in ${quoted(issue.repo)}: ${quoted(issue.title)}`,
    `${issue.inStream ? 'From' : `Blame: ${issue.blame}. Jobs hit: ${issue.jobs}, in`} ${issue.jobNames.slice(0, NAMED_JOBS).map(quoted).join(', ')}.`,
    ...(finding?.standing === 'verified' ? [`Cause: ${quoted(finding.cause)}`] : []),
    ...(suspect ? [`Suspect: ${quoted(`${shortCommit(suspect.commit)} ${suspect.subject}`)}`] : []),
  ].join('\n');
}

/** The URL is a secret, so no message holds it. */
export async function postToSlack(url: string, text: string): Promise<void> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ text, unfurl_links: false, unfurl_media: false }),
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => undefined);
  await response?.body?.cancel();
  if (response?.ok) return;
  const message = `The webhook in CULPRIT_SLACK_URL ${response ? `answered ${response.status}` : 'could not be reached'}.`;
  throw response && response.status < 500 && response.status !== 429 ? new Refusal(message) : new Error(message);
}
