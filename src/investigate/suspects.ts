import { posix } from 'node:path';
import { safeText } from '../logs/read/redact.ts';
import type { Commit, FileChange } from '../sources/git.ts';
import { type Clues, isSamePath, wordsOf } from './clues.ts';
import type { Difference, Suspect } from './finding.ts';
import { isCode } from './outline.ts';
import { DEPENDENCY_FILE } from './packages.ts';
import { providersOf } from './providers.ts';
import type { Reach } from './reach.ts';
import { codeReason, isBeside, packageReason, type Reason, strongest } from './reach-reasons.ts';
import type { Survey } from './survey.ts';

/** A commit needs this much against it to be named. Touching a workflow or a lock file is not enough alone. */
const SUSPICIOUS = 2.5;
/** Where there may well be no guilty commit, touching a file that the error names is not enough either. */
const CONVINCING = 5.5;
/** Once the failing code has been followed, the rest of its files matter less. */
const SAME_FILE_ONLY = 3;
const SHARE_OF_BEST = 0.4;
const MAX_SUSPECTS = 3;
const MAX_TERMS_SCORE = 6;

const ENVIRONMENT_FILE =
  /^\.(?:github\/(?:workflows|actions)|circleci|buildkite|devcontainer)\/|(?:^|\/)(?:\.gitlab-ci|\.travis|azure-pipelines)[\w.-]*$|(?:Docker|Container|Jenkins|Brew|Apt)file|(?:^|\/)\.?ci\/|\.(?:nvmrc|tool-versions|python-version|node-version)$|rust-toolchain/;
const PROSE_FILE = /\.(?:md|rst|adoc|png|jpe?g|svg)$|(?:^|\/)(?:LICEN[CS]E|CHANGELOG|AUTHORS|CODEOWNERS)[^/]*$/i;
const BASE_IMAGE = /^\s*(?:FROM |-? ?(?:image|container|runs-on):)/;

export interface Circumstances extends Survey {
  differences: Difference[];
  /** Whether something besides the commits may account for the failure. */
  inDoubt: boolean;
}

/** `cart.test.js`, `test_cart.py` and `CartTest.java` all concern `cart`. */
const subjectOf = (path: string): string =>
  posix
    .basename(path.toLowerCase())
    .replace(/\..*/s, '')
    .replace(/^test_|[_-]?(?:tests?|spec)$/, '');

function pathReason({ path }: FileChange, clues: Clues): Reason | undefined {
  const isNamed = clues.paths.some((named) => isSamePath(path, named));
  if (isNamed) return { score: DEPENDENCY_FILE.test(path) ? 2 : 5, why: `changes ${path}, which the error names` };
  const subject = subjectOf(path);
  const isTelling =
    subject.length > 2 && !/^(?:index|main|mod|lib|utils?|package|__init__)$/.test(subject) && !PROSE_FILE.test(path);
  const isRelated =
    isTelling &&
    (clues.paths.some((named) => subjectOf(named) === subject) ||
      ['test', '_test'].some((end) => clues.terms.has(subject + end)));
  return isRelated ? { score: 3, why: `changes ${path}, which the failing code is named after` } : undefined;
}

function environmentReason(file: FileChange, clues: Clues, differences: Difference[]): Reason | undefined {
  const { path, added, removed } = file;
  const isEnvironment = ENVIRONMENT_FILE.test(path) || path.endsWith('.sh');
  if (!isEnvironment && !DEPENDENCY_FILE.test(path)) return undefined;
  const mentions = (lines: string[], name: string): boolean =>
    lines.some(
      (line) =>
        !/^\s*#/.test(line) &&
        (name.includes(' ') ? line.toLowerCase().includes(name) : wordsOf(line.toLowerCase()).includes(name)),
    );
  for (const missing of clues.missing) {
    const dropped = providersOf(missing).find((name) => mentions(removed, name) && !mentions(added, name));
    if (dropped)
      return {
        score: 8,
        why: `removes ${dropped} from ${path}${dropped === missing ? '' : `, which provided ${missing}`}`,
      };
  }
  if (!isEnvironment) return { score: 1, why: `changes dependencies in ${path}` };
  const set = differences.find(
    ({ failing }) => /\d\.\d|:/.test(failing) && added.join().includes(failing) && !removed.join().includes(failing),
  );
  if (set) return { score: 6, why: `sets ${set.fact} to ${set.failing} in ${path}, as in the failing jobs` };
  const image = removed.some((line) => BASE_IMAGE.test(line)) && added.find((line) => BASE_IMAGE.test(line));
  if (image) return { score: clues.missing.length > 0 ? 5 : 2, why: `changes the image that jobs run on, in ${path}` };
  const command = clues.commands.find((step) =>
    [...added, ...removed].some((line) => line.toLowerCase().includes(step)),
  );
  if (command) return { score: 3, why: `changes the failing step in ${path}` };
  return ENVIRONMENT_FILE.test(path) ? { score: 1, why: `changes ${path}` } : undefined;
}

/** The symptoms' terms that a commit's changed lines hold, each with a file that has it. */
function termsIn(files: FileChange[], clues: Clues): Map<string, string> {
  const found = new Map<string, string>();
  for (const { path, added, removed } of files.filter((file) => !PROSE_FILE.test(file.path))) {
    for (const word of wordsOf([...added, ...removed].join('\n').toLowerCase()))
      if (clues.terms.has(word) && !found.has(word)) found.set(word, path);
  }
  return found;
}

/** A term counts for less the more commits hold it. */
function termsReason(terms: Map<string, string>, clues: Clues, spread: Map<string, number>): Reason | undefined {
  const scored = [...terms].map(([term, path]) => ({
    term,
    path,
    score: (clues.terms.get(term) ?? 0) / Math.sqrt(spread.get(term) ?? 1),
  }));
  const [best, ...rest] = scored.sort((a, b) => b.score - a.score);
  if (!best) return undefined;
  const score = Math.min(
    MAX_TERMS_SCORE,
    best.score + rest.slice(0, 3).reduce((sum, other) => sum + other.score / 2, 0),
  );
  return { score, why: `changes lines with "${best.term}" in ${best.path}` };
}

/** A commit's changes, less comments and less new code that the failing code doesn't use. */
function substanceOf({ files }: Commit, reaches: Reach[]): FileChange[] {
  return files.flatMap(({ path, added, removed }) => {
    const file = { path, added: added.filter(isCode), removed: removed.filter(isCode) };
    // A binary file shows no lines.
    if (added.length + removed.length === 0) return [file];
    return file.added.length + file.removed.length === 0 || isBeside(file, reaches) ? [] : [file];
  });
}

/** A change counts for more the more of the symptoms run through it. */
function reachReason(files: FileChange[], reaches: Reach[]): Reason | undefined {
  const reasons = reaches.flatMap((reach) => strongest(files.map((file) => codeReason(file, reach))) ?? []);
  const best = strongest(reasons);
  return best && { ...best, score: best.score * (0.8 + (0.2 * reasons.length) / reaches.length) };
}

const suspect = ({ hash, subject }: Commit, why: string): Suspect => ({ commit: hash, subject, why: safeText(why) });

/** The commits whose changes the symptoms point at, likeliest first. */
export function rankSuspects(commits: Commit[], clues: Clues, circumstances: Circumstances): Suspect[] {
  const { reaches, packages, differences, inDoubt } = circumstances;
  const changes = commits.map((commit) => substanceOf(commit, reaches));
  const terms = changes.map((files) => termsIn(files, clues));
  const spread = new Map<string, number>();
  for (const found of terms) for (const term of found.keys()) spread.set(term, (spread.get(term) ?? 0) + 1);
  const ranked = commits.map((commit, index) => {
    const files = changes[index] as FileChange[];
    const byPath = files.map((file) => {
      const reason = pathReason(file, clues);
      const isFollowed = reaches.some((reach) => reach.files.has(file.path));
      return reason && isFollowed ? { ...reason, score: Math.min(reason.score, SAME_FILE_ONLY) } : reason;
    });
    const reasons = [
      strongest([
        ...files.map((file) => environmentReason(file, clues, differences)),
        ...(packages.get(commit) ?? []).map((name) => packageReason(name, clues, reaches)),
      ]),
      strongest([reachReason(files, reaches), ...byPath]),
      termsReason(terms[index] as Map<string, string>, clues, spread),
    ].flatMap((reason) => reason ?? []);
    return {
      commit,
      reasons: reasons.sort((a, b) => b.score - a.score),
      score: reasons.reduce((sum, reason) => sum + reason.score, 0),
    };
  });
  const floor = Math.max(inDoubt ? CONVINCING : SUSPICIOUS, ...ranked.map(({ score }) => score * SHARE_OF_BEST));
  return ranked
    .filter(({ score }) => score >= floor)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_SUSPECTS)
    .map(({ commit, reasons }) =>
      suspect(
        commit,
        reasons
          .filter((reason, index) => index === 0 || reason.score >= 2)
          .map(({ why }) => why)
          .join('; '),
      ),
    );
}

/** The one commit that could have changed behaviour, if there is just one. */
export function onlyCandidate(commits: Commit[]): Suspect[] {
  const [only, ...others] = commits.filter(({ files }) => files.some(({ path }) => !PROSE_FILE.test(path)));
  return only && others.length === 0
    ? [suspect(only, 'the only change to code between the last pass and the first failure')]
    : [];
}
