import { basename, dirname } from 'node:path';
import { isCode, isTestFile } from '../paths.ts';
import { namesIn, partsOf } from '../terms.ts';
import { sum } from '../values.ts';
import { asModule, Mentions } from './mentions.ts';
import { Tallies } from './tally.ts';
import { type Clues, cluesIn } from './task.ts';
import { listFiles, recentChanges, textOfFile } from './tree.ts';
import { type Signals, WEIGHTS } from './weights.ts';

export const MAX_TASK_CHARS = 100_000;
const SHORTLIST = 80;
const SNIPPET_LINES = 30;
/** How many names a snippet usually holds, and how many a file defines. */
const [SNIPPET_NAMES, OUTLINE_NAMES] = [120, 20];
/** What is left of the odds against a test or a document when the task points at it. */
const ASKED_FOR = 0.3;
/** These are scaled so that the best file has 1. */
const RELATIVE = [
  'words',
  'titleWords',
  'snippet',
  'titleSnippet',
  'path',
  'rare',
  'folder',
  'defines',
  'titleDefines',
  'spelt',
  'proseSnippet',
  'outline',
] as const;

export interface Candidate {
  path: string;
  /** Its share of the evidence. The scores of all candidates add up to 1. */
  score: number;
  /** Where its best snippet starts. */
  line: number;
  snippet: string;
  signals: Signals;
}

const logOdds = (signals: Signals): number =>
  sum(Object.entries(WEIGHTS).map(([name, weight]) => weight * signals[name as keyof Signals]));

function ranked(candidates: Candidate[]): Candidate[] {
  for (const name of RELATIVE) {
    const best = candidates.reduce((most, { signals }) => Math.max(most, signals[name]), 0);
    for (const { signals } of candidates) signals[name] /= best || 1;
  }
  for (const candidate of candidates) candidate.score = Math.exp(logOdds(candidate.signals));
  return candidates.sort((a, b) => b.score - a.score);
}

/** The terms of a file's name, if the task has them all. */
function wholeName(path: string, terms: Clues['terms']): string[] {
  const parts = namesIn(basename(asModule(path))).flatMap(partsOf);
  return parts.every((term) => terms.has(term)) ? parts : [];
}

/** The fault often lies beside the files that a task's words point at. */
function noteNeighbours(candidates: Candidate[]): void {
  for (const candidate of candidates) {
    const neighbours = candidates.filter(
      (other) => other !== candidate && dirname(other.path) === dirname(candidate.path),
    );
    candidate.signals.folder = Math.sqrt(sum(neighbours.map(({ score }) => score)));
  }
}

/** Looks at a shortlisted file line by line. */
function lookCloser(candidate: Candidate, text: string, tallies: Tallies, clues: Clues): void {
  const { signals } = candidate;
  const lines = text.split('\n');
  for (let at = 0; at < lines.length; at += SNIPPET_LINES / 2) {
    const snippet = lines.slice(at, at + SNIPPET_LINES).join('\n');
    const tally = tallies.count(snippet);
    const scoreFor = (only?: Set<string>): number => tallies.score(tally, { usualLength: SNIPPET_NAMES, only });
    if (scoreFor() > signals.snippet) Object.assign(candidate, { line: at + 1, snippet });
    signals.snippet = Math.max(signals.snippet, scoreFor());
    signals.titleSnippet = Math.max(signals.titleSnippet, scoreFor(clues.titleTerms));
    signals.proseSnippet = Math.max(signals.proseSnippet, scoreFor(clues.proseTerms));
  }
  signals.phrase = Math.min(1, clues.phrases.filter((phrase) => text.includes(phrase)).length / 3);
}

/** Ranks a tree's files for a task by code alone, best first. */
export async function searchFiles(
  folder: string,
  task: string,
  { maxFiles }: { maxFiles?: number | undefined } = {},
): Promise<Candidate[]> {
  if (task.length > MAX_TASK_CHARS) throw new RangeError(`the task is past the limit of ${MAX_TASK_CHARS} characters`);
  const [paths, recent] = await Promise.all([listFiles(folder, maxFiles), recentChanges(folder)]);
  const clues = cluesIn(task);
  const [tallies, mentions] = [new Tallies(clues), new Mentions(paths)];
  const [named, modules] = [mentions.weigh(clues.paths), mentions.weigh(clues.modules)];
  const frames = mentions.weigh(clues.frames, (depth) => 1 / (1 + depth));
  const files = paths.flatMap((path) => {
    const text = textOfFile(folder, path);
    return text === undefined ? [] : [{ path, ...tallies.addFile(text) }];
  });
  const candidates = files.flatMap((file): Candidate[] => {
    const { path, defines } = file;
    const inPath = tallies.count(path.replace(/\.\w+$/, ''));
    if (file.counts.size + inPath.counts.size === 0 && !named.has(path)) return [];
    const shares = (names: string[]): number => sum(names.map((name) => tallies.shareOfDefinition(name)));
    const isMentioned = named.get(path) === 1 || frames.has(path);
    const signals: Signals = {
      words: tallies.score(file),
      titleWords: tallies.score(file, { only: clues.titleTerms }),
      snippet: 0,
      titleSnippet: 0,
      proseSnippet: 0,
      path: tallies.score(inPath, { usualLength: 4 }),
      name: tallies.rarestOf(wholeName(path, clues.terms)),
      rare: tallies.rarestOf([...file.counts.keys()].filter((term) => term.startsWith('='))),
      folder: 0,
      outline: tallies.score(file.outline, { usualLength: OUTLINE_NAMES }),
      defines: Math.sqrt(shares([...defines])),
      titleDefines: shares([...defines].filter((name) => clues.titleNames.has(name))),
      spelt: Math.max(0, ...file.spelt.map((parts) => sum(parts.map((term) => tallies.rarity(term))))),
      named: named.get(path) ?? 0,
      module: modules.get(path) ?? 0,
      frame: frames.get(path) ?? 0,
      phrase: 0,
      size: Math.log(1 + file.length) / 10,
      test: Number(isTestFile(path)) * (isMentioned || clues.titleTerms.has('test') ? ASKED_FOR : 1),
      notCode: Number(!isCode(path)) * (isMentioned ? ASKED_FOR : 1),
      recent: recent.get(path) ?? 0,
    };
    return [{ path, score: 0, line: 1, snippet: '', signals }];
  });
  const shortlist = ranked(candidates).slice(0, SHORTLIST);
  for (const candidate of shortlist) lookCloser(candidate, textOfFile(folder, candidate.path) ?? '', tallies, clues);
  noteNeighbours(ranked(shortlist));
  return asShares(ranked(shortlist));
}

export function asShares(candidates: Candidate[]): Candidate[] {
  const total = sum(candidates.map(({ score }) => score));
  return candidates
    .map((candidate) => ({ ...candidate, score: candidate.score / total }))
    .sort((a, b) => b.score - a.score);
}
