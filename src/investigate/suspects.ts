import { posix } from 'node:path';
import type { Commit, FileChange } from '../sources/git.ts';
import { type Clues, wordsOf } from './clues.ts';
import type { Suspect } from './finding.ts';
import { providersOf } from './providers.ts';

/** A commit needs this much against it to be named. Touching a workflow or a lock file is not enough alone. */
const SUSPICIOUS = 2.5;
const SHARE_OF_BEST = 0.4;
const MAX_SUSPECTS = 3;
const MAX_TERMS_SCORE = 6;

const ENVIRONMENT_FILE =
  /^\.(?:github\/(?:workflows|actions)|circleci|buildkite|devcontainer)\/|(?:^|\/)(?:\.gitlab-ci|\.travis|azure-pipelines)[\w.-]*$|(?:Docker|Container|Jenkins|Brew|Apt)file|(?:^|\/)\.?ci\/|\.(?:nvmrc|tool-versions|python-version|node-version)$|rust-toolchain/;
const DEPENDENCY_FILE =
  /(?:^|\/)(?:package(?:-lock)?\.json|[\w-]+\.lock|pnpm-lock\.yaml|Cargo\.toml|go\.(?:mod|sum)|pom\.xml|build\.gradle(?:\.kts)?|requirements[\w-]*\.txt|pyproject\.toml|Gemfile|composer\.json)$/;
const PROSE_FILE = /\.(?:md|rst|adoc|png|jpe?g|svg)$|(?:^|\/)(?:LICEN[CS]E|CHANGELOG|AUTHORS|CODEOWNERS)[^/]*$/i;
const BASE_IMAGE = /^\s*(?:FROM |-? ?(?:image|container|runs-on):)/;

interface Reason {
  score: number;
  why: string;
}

/** `cart.test.js`, `test_cart.py` and `CartTest.java` all concern `cart`. */
const subjectOf = (path: string): string =>
  posix
    .basename(path.toLowerCase())
    .replace(/\..*$/, '')
    .replace(/^test_|[_-]?(?:tests?|spec)$/, '');

function pathReason({ path }: FileChange, clues: Clues): Reason | undefined {
  const lower = `/${path.toLowerCase()}`;
  const isNamed = clues.paths.some((named) => lower.endsWith(`/${named}`) || `/${named}`.endsWith(lower));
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

function environmentReason(file: FileChange, clues: Clues): Reason | undefined {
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
  const image = removed.some((line) => BASE_IMAGE.test(line)) && added.find((line) => BASE_IMAGE.test(line));
  if (image) return { score: clues.missing.length > 0 ? 5 : 2, why: `changes the image that jobs run on, in ${path}` };
  const command = clues.commands.find((step) =>
    [...added, ...removed].some((line) => line.toLowerCase().includes(step)),
  );
  if (command) return { score: 3, why: `changes the failing step in ${path}` };
  return ENVIRONMENT_FILE.test(path) ? { score: 1, why: `changes ${path}` } : undefined;
}

/** The symptoms' terms that a commit's changed lines hold, each with a file that has it. */
function termsIn(commit: Commit, clues: Clues): Map<string, string> {
  const found = new Map<string, string>();
  for (const { path, added, removed } of commit.files.filter((file) => !PROSE_FILE.test(file.path))) {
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

const strongest = (reasons: (Reason | undefined)[]): Reason | undefined =>
  reasons.reduce((best, reason) => (reason && reason.score > (best?.score ?? 0) ? reason : best), undefined);

const suspect = ({ hash, subject }: Commit, why: string): Suspect => ({ commit: hash, subject, why });

/** The commits whose changes the symptoms point at, likeliest first. */
export function rankSuspects(commits: Commit[], clues: Clues): Suspect[] {
  const terms = commits.map((commit) => termsIn(commit, clues));
  const spread = new Map<string, number>();
  for (const found of terms) for (const term of found.keys()) spread.set(term, (spread.get(term) ?? 0) + 1);
  const ranked = commits.map((commit, index) => {
    const reasons = [
      strongest(commit.files.map((file) => environmentReason(file, clues))),
      strongest(commit.files.map((file) => pathReason(file, clues))),
      termsReason(terms[index] as Map<string, string>, clues, spread),
    ].flatMap((reason) => reason ?? []);
    return {
      commit,
      reasons: reasons.sort((a, b) => b.score - a.score),
      score: reasons.reduce((sum, reason) => sum + reason.score, 0),
    };
  });
  const floor = Math.max(SUSPICIOUS, ...ranked.map(({ score }) => score * SHARE_OF_BEST));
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
