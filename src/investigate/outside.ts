import type { Commit } from '../sources/git.ts';
import type { IssueSymptom } from '../store/postgres/symptoms.ts';
import type { Bracket } from './bracket.ts';

const EXPIRY =
  /\b(?:has|have|is|certificate|token|licen[cs]e) expired|not yet valid|_HAS_EXPIRED|Expired\w{0,60}(?:Error|Exception)/i;
const SETS_TIME = /\d{4}-\d\d|\b20\d\d\b|\b1\d{9}|expir|ttl|\b(?:now|today|until|clock|year)\b/i;
/** The host answered for no version at all, so the version that was asked for is beside the point. */
const HOST_FAILED = /\(from versions: none\)|\b50[234] (?:Bad Gateway|Service Unavailable|Gateway Time)/;

/** A sign in the error that no commit is needed to explain it. */
export interface OutsideSign {
  note: string;
  /** Whether a commit could have brought the error about all the same. */
  admits(commit: Commit): boolean;
}

export function outsideSignOf(symptoms: IssueSymptom[], { firstBad, lastGood }: Bracket): OutsideSign | undefined {
  const text = symptoms.flatMap(({ title, lines }) => [title, ...lines.map((line) => line.text)]).join('\n');
  const [before, after] = [lastGood ?? firstBad, firstBad].map(({ time }) => new Date(time).getUTCFullYear());
  const showsNewYear = before !== after && [before, after].every((year) => new RegExp(`\\b${year}\\b`).test(text));
  if (showsNewYear || EXPIRY.test(text)) {
    return {
      note: 'the error depends on the date',
      admits: ({ files }) =>
        files.some(
          ({ path, added, removed }) => /\.(?:pem|crt)$/.test(path) || SETS_TIME.test([...added, ...removed].join()),
        ),
    };
  }
  if (!HOST_FAILED.test(text) || /localhost|127\.0\.0\.1/.test(text) || symptoms.some(({ kind }) => kind === 'test'))
    return undefined;
  return {
    note: 'a host gave no answer',
    // A package or an address that is new may be misspelt.
    admits: ({ files }) =>
      files.some(({ added, removed }) => added.length > removed.length || added.some((line) => line.includes('://'))),
  };
}
