import { alsoPasses, type Baseline } from '../baseline.ts';
import { type Line, quote } from '../line.ts';
import { mask } from '../mask.ts';
import { candidatesOf } from '../ranking/candidates.ts';
import { relevanceOf } from '../ranking/rank.ts';
import { type Block, findBlocks } from '../structure/blocks.ts';
import { failingSpans } from '../structure/failing-steps.ts';
import { isConflict, isDiagnostic, type Signal } from '../structure/signals.ts';
import { advisorySymptoms } from './advisories.ts';
import { said } from './essence.ts';
import { blockSymptom } from './from-block.ts';
import { type FailedTest, reportedTestSymptom } from './from-test.ts';
import { fingerprintOf, makeSymptom, type Symptom } from './symptom.ts';
import { isAboutAFile } from './titles.ts';

const MAX_SYMPTOMS = 200;
const SHOWN_HINTS = 6;
const LAST_WORDS = 3;
const RANKED_LINES = 400;
const NAMES_A_FILE = 3;
const LISTED_FILE = /^\s*(?:[MADR?]{1,2} +|modified: +)?[\w@.][\w@./-]*\.[a-z]{1,6}$/;
const ROUTINE_WARNING = /deprecat|^npm warn|new (?:release|version)|experimental/i;

/** Exit codes that name a cause themselves. */
const TELLING_EXITS: Record<string, string> = {
  124: 'timed out',
  132: 'hit an illegal instruction',
  134: 'aborted',
  137: 'was killed, most often for lack of memory',
  139: 'crashed with a segmentation fault',
  143: 'was terminated',
};

export interface FailedJobOutput {
  lines: readonly Line[];
  tests?: readonly FailedTest[];
  baseline?: Baseline;
}

interface Found {
  block: Block;
  lines: readonly Line[];
}

function blocksIn(lines: readonly Line[], baseline: Baseline): Found[] {
  const isRoutine = ({ signal, head, first, last }: Block): boolean =>
    signal === 'outcome' ||
    (alsoPasses(baseline, (lines[head] as Line).text) &&
      // A heading such as "Error:" may be routine while what it introduces is not.
      lines.slice(first, Math.min(last, head + 1) + 1).every(({ text }) => !text || alsoPasses(baseline, text)));
  return findBlocks(lines).flatMap((block) => (isRoutine(block) ? [] : [{ block, lines }]));
}

/** The ranker picks which hint gives the title. It has no say in what is matched, so retraining it splits no issue. */
function mostTellingFirst(hints: Found[]): Found[] {
  const lines = hints.at(-1)?.lines;
  if (!lines || hints.length === 1) return hints;
  const candidates = candidatesOf(lines, [], RANKED_LINES);
  const scores = relevanceOf(candidates);
  const relevance = new Map(candidates.indexes.map((at, row) => [lines[at], scores[row] as number]));
  const scoreOf = (hint: Found): number => {
    const head = hint.lines[hint.block.head] as Line;
    return (relevance.get(head) ?? 0) * (isAboutAFile(said(head).said) ? NAMES_A_FILE : 1);
  };
  return hints.toSorted((a, b) => scoreOf(b) - scoreOf(a));
}

const symptomOf = ({ block, lines }: Found): Symptom => blockSymptom(block, lines);

function distinct(symptoms: Symptom[]): Symptom[] {
  const first = new Map<string, Symptom>();
  for (const symptom of symptoms) if (!first.has(symptom.fingerprint)) first.set(symptom.fingerprint, symptom);
  return [...first.values()];
}

/** The part of a test's name that its runner keeps in each of the ways that it lists the test. */
export const ownName = (name: string): string =>
  name
    .split(/::| [>›] |(?<=\w)\.(?=\w+(?:[[(]|$))/)
    .at(-1)
    ?.replace(/^([^(]*)\(.*\)$/, '$1') ?? name;

/** Runners list a failed test several times. Its fullest report counts, and a JUnit report is the fullest of all. */
function failedTests(found: Found[], reported: readonly FailedTest[]): Symptom[] {
  const inLog = found
    .filter(({ block }) => block.test)
    .map((entry) => ({ ...entry, name: ownName(entry.block.test ?? '') }));
  const inReport = new Set(reported.map((test) => ownName(test.name)));
  const isDetailed = ({ block }: Found): boolean => block.last - block.first > 1 || block.above !== undefined;
  // Go fails a test whenever one of its subtests fails.
  const parents = new Set(inLog.flatMap(({ block }) => /^(Test.*)\/[^/]*$/.exec(block.test ?? '')?.[1] ?? []));
  const detailed = new Set(inLog.filter(isDetailed).map((entry) => entry.name));
  const places = new Map(inLog.map(({ name, block, lines }) => [name, lines[block.head] as Line]));
  const fromReports = reported.map((test) => {
    const symptom = reportedTestSymptom(test);
    const place = places.get(ownName(test.name));
    return place ? { ...symptom, step: place.step, lines: [quote(place), ...symptom.lines] } : symptom;
  });
  const unreported = inLog.filter(
    (entry) =>
      !inReport.has(entry.name) &&
      (isDetailed(entry) || !(detailed.has(entry.name) || parents.has(entry.block.test ?? ''))),
  );
  return [...fromReports, ...unreported.map(symptomOf)];
}

/** Runners also repeat a failed test's message in their summary. */
function withoutEchoes(errors: Symptom[], tests: Symptom[]): Symptom[] {
  const told = new Set(tests.flatMap((test) => test.text.split('\n')));
  const names = new Set(tests.map((test) => ownName(test.text.split('\n', 1)[0] ?? '')));
  return errors.filter(({ text }) => {
    const head = text.split('\n', 1)[0] ?? '';
    const summarised = /^(?:Run \d+: )?(?:[\w$]+[.>])+(\w+)(?:\[.*?\])?(?::\d+|->| »| |$)/.exec(head)?.[1];
    return !told.has(head) && !(summarised && names.has(summarised));
  });
}

/** Several weak signs make one symptom: alone, any of them might be routine, and would tie unrelated failures together. */
function combined(symptoms: Symptom[], title?: string): Symptom[] {
  const [lead] = symptoms;
  if (!lead || symptoms.length === 1) return symptoms;
  const texts = symptoms.map((symptom) => symptom.text).sort();
  const unshown = texts.length > SHOWN_HINTS ? [fingerprintOf(texts.join('\n'))] : [];
  const text = [...texts.slice(0, SHOWN_HINTS), ...unshown].join('\n');
  const lines = symptoms.slice(0, SHOWN_HINTS).flatMap((symptom) => symptom.lines.slice(0, 2));
  return [makeSymptom({ ...lead, title: title ?? lead.title, text, lines: lines.sort((a, b) => a.n - b.n) })];
}

/**
 * With no error in a known form, hints stand in, and so does a warning with which the step ended.
 * The step's last words are part of it, since the hints may be routine while the real cause went unrecognised.
 */
function weakSymptom(found: Found[]): Symptom[] {
  const lastWords = (lines: readonly Line[]): Line[] =>
    lines.filter(({ kind, text }) => kind === 'output' && text).slice(-LAST_WORDS);
  const ending = new Set([...new Set(found.map(({ lines }) => lines))].flatMap(lastWords));
  const warnings = found.filter(
    ({ block, lines }) => block.signal === 'warning' && !ROUTINE_WARNING.test(lines[block.head]?.text ?? ''),
  );
  const hints = mostTellingFirst(found.filter(({ block }) => block.signal === 'hint'));
  if (hints.length === 0 && !warnings.some(({ block, lines }) => ending.has(lines[block.head] as Line))) return [];
  const closing = [...ending].map(({ text }) => mask(text).replace(/\d+/g, '')).join('\n');
  const signs = combined(distinct([...hints, ...warnings].map(symptomOf)));
  return signs.map((symptom) => makeSymptom({ ...symptom, text: `${symptom.text}\n${closing}` }));
}

/**
 * A one-line error that names no file may be a script's word for any failure, or one that the step survived. What sets
 * the job apart is then the files listed above it, and the trouble just before it or after it.
 */
function particulars(found: Found[]): Symptom[] {
  const at = found.findLastIndex(({ block }) => block.signal === 'error');
  const { block, lines } = found[at] as Found;
  const listed: Found[] = [];
  for (
    let above = block.first - 1;
    LISTED_FILE.test(lines[above]?.text ?? '') && listed.length < MAX_SYMPTOMS;
    above--
  ) {
    listed.unshift({ lines, block: { signal: 'hint', head: above, first: above, last: above } });
  }
  const hints = found.filter((entry) => {
    const head = entry.lines[entry.block.head] as Line;
    return (
      entry.block.signal === 'hint' &&
      head.kind === 'output' &&
      (isAboutAFile(said(head).said) || (entry.lines === lines && entry.block.last >= block.first - 1))
    );
  });
  const title =
    listed.length > 0 ? `${said(lines[block.head] as Line).said}: ${lines[block.first - 1]?.text.trim()}` : undefined;
  return combined(distinct([...hints, ...listed].map(symptomOf))).map((symptom) =>
    makeSymptom({ ...symptom, title: title ?? symptom.title }),
  );
}

/** A step that died of a signal: that is a symptom where nothing else is, and sets the job's errors apart otherwise. */
function withExit(symptoms: Symptom[], failing: readonly Line[]): Symptom[] {
  const exit = failing.findLast((line) => line.kind === 'exit');
  const code = /(?:code|status|with):? (\d{3})\b/.exec(exit?.text.slice(-80) ?? '')?.[1] ?? '';
  const meaning = TELLING_EXITS[code];
  if (!exit || !meaning) return symptoms;
  const errors = symptoms.filter((symptom) => symptom.kind !== 'hint');
  if (errors.length > 0)
    return errors.map((symptom) => makeSymptom({ ...symptom, text: `${symptom.text}\nexit ${code}` }));
  const title = `${exit.step || 'The job'} ${meaning} (exit ${code})`;
  const text = `exit ${code} in step ${mask(exit.step)}`;
  return [makeSymptom({ kind: 'error', title, text, step: exit.step, lines: [quote(exit)] })];
}

function strongest(found: Found[], { lines, tests = [], baseline = [] }: FailedJobOutput): Symptom[] {
  const having = (signal: Signal): Symptom[] =>
    distinct(found.filter(({ block }) => block.signal === signal).map(symptomOf));
  const failed = distinct(failedTests(found, tests));
  const stated = withoutEchoes(having('error'), failed);
  // A resolver's conflicts are one report. Any one of them also shows when another dependency is the cause.
  const conflicts = stated.filter(({ title }) => isConflict(title));
  const errors = [...combined(conflicts), ...stated.filter(({ title }) => !isConflict(title))];
  // One that only names a test, or is a bare word, makes a poor title.
  const saysWhy = ({ text, kind }: Symptom): boolean => (kind === 'test' ? text.includes('\n') : text.includes(' '));
  const definite = [...failed, ...errors].sort((a, b) => Number(saysWhy(b)) - Number(saysWhy(a)));
  const advisories = (): Symptom[] =>
    distinct([...new Set(found.map((entry) => entry.lines))].flatMap(advisorySymptoms));
  const isBare = ({ kind, text }: Symptom): boolean =>
    kind === 'error' && !text.includes('\n') && !/\w\.\w{1,5}\b/.test(text);
  if (definite.length > 0)
    return definite.every(isBare) ? [...advisories(), ...particulars(found), ...definite] : definite;
  const logged = having('logged');
  if (logged.length > 0) return logged;
  if (advisories().length > 0) return advisories();
  const weak = weakSymptom(found);
  if (weak.length > 0) return weak;
  // A step may fail only to report what an earlier one was allowed to get away with.
  const earlier = blocksIn(lines, baseline).filter(
    ({ block }) => block.test || (block.signal === 'error' && isDiagnostic(said(lines[block.head] as Line).said)),
  );
  return distinct(earlier.map(symptomOf));
}

/** What went wrong in a failed job, most telling first. It is empty if the job only says that it failed. */
export function extractSymptoms(output: FailedJobOutput): Symptom[] {
  const spans = failingSpans(output.lines).map(({ first, last }) => output.lines.slice(first, last + 1));
  const found = spans.flatMap((span) => blocksIn(span, output.baseline ?? []));
  const symptoms = withExit(strongest(found, output), spans.flat());
  if (symptoms.length <= MAX_SYMPTOMS) return symptoms;
  const rest = symptoms.slice(MAX_SYMPTOMS - 1);
  return [
    ...symptoms.slice(0, MAX_SYMPTOMS - 1),
    ...combined(rest, `${rest[0]?.title.slice(0, 130)} (and ${rest.length - 1} more)`),
  ];
}
