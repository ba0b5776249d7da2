import { clip } from '../../logs/line.ts';
import { safeText } from '../../logs/read/redact.ts';
import { ProviderError } from './provider.ts';
import { parseJson } from './wire.ts';

/** How messages speak of a server and of the credential in use. */
export interface Wording {
  /** GitHub or GitLab. */
  title: string;
  /** Such as `GITHUB_TOKEN`. Nothing, if calls are anonymous. */
  credential: string | undefined;
  /** A sentence on how to give a working credential. */
  remedy: string;
}

export interface Purpose {
  /** Completes "not allowed to …". */
  to: string;
  /** The permission that it takes. */
  needs: string;
  /** It exists for everyone who may see it, so "not found" is a matter of setup. */
  mustExist?: boolean;
}

const BUSY = /already running|in progress/i;
const PAST_CHANGING = /month ago|cannot be (?:retried|rerun)|not retryable|\blocked\b|archived/i;

export function messageIn(body: Buffer | undefined): string {
  const { message, error_description, error } = (parseJson(body) ?? {}) as Record<string, unknown>;
  const said = message ?? error_description ?? error ?? '';
  return clip(safeText(typeof said === 'string' ? said : JSON.stringify(said)).replace(/\s+/g, ' '), 300);
}

export function refusalOf(status: number, message: string, purpose: Purpose, wording: Wording): ProviderError {
  const { title, credential, remedy } = wording;
  const { to, needs, mustExist } = purpose;
  const answer = `${title} answered ${status}${message && ` (${message})`} when asked to ${to}.`;
  const setup = (text: string): ProviderError => new ProviderError('setup', text, undefined, status);
  if (status >= 500 || status === 408 || BUSY.test(message)) return new ProviderError('down', answer);
  if (status === 404 && mustExist) {
    const access = credential
      ? `that ${credential} has access to it, with ${needs}.`
      : `whether it is private. ${remedy}`;
    return setup(`${title} found nothing when asked to ${to}. Check the name, and ${access}`);
  }
  if (status !== 401 && (status !== 403 || PAST_CHANGING.test(message)))
    return new ProviderError('gone', answer, undefined, status);
  if (!credential) return setup(`${title} needs a token to ${to}. ${remedy}`);
  if (status === 401) return setup(`${title} rejected ${credential}: it is wrong, expired or revoked. ${remedy}`);
  return setup(`${answer} Give ${credential} ${needs}.`);
}
