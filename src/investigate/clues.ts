import { withoutWorkspace } from '../logs/mask.ts';
import { anyOf } from '../logs/patterns.ts';
import { isLibraryFrame } from '../logs/structure/frames.ts';
import type { IssueSymptom } from '../store/postgres/symptoms.ts';

/** What an issue's symptoms offer for telling which commit is meant. All of it is in lower case. */
export interface Clues {
  /** Paths of the project's own files, as far as the log gives them. */
  paths: string[];
  /** The lines of those files, where the log gives them. */
  places: { path: string; line: number }[];
  /** Names, each with a weight for how unlikely it is to be mentioned by chance. */
  terms: Map<string, number>;
  /** Programs, headers and modules that could not be found. */
  missing: string[];
  /** The commands of the steps that failed. */
  commands: string[];
}

const WEIGHT = { quoted: 3, identifier: 2.5, word: 0.6 };
const MAX_SYMPTOMS = 20;
/** What follows a path. */
const LINE_NUMBER = /^(?::\[?|\(|", line )(\d+)/;

const MISSING = anyOf(
  [
    /(?<![\w.+-])([\w.+-]+)['"]?: (?:command )?not found|not found: ([\w.+-]+)|\bspawn(?:Sync)? ([\w.+-]+) ENOENT/,
    /(?<![\w.+-])([\w.+-]+\.(?:h|so)[\d.]*)'?(?:: No such file| file not found|: cannot open shared)|cannot find -l(\w+)/,
    /(?:Cannot find (?:module|package)|No module named|can't find crate for|Could not resolve|No such file or directory:) ['"`]([@\w./-]+)/,
    /(?:linker|command|program|exec:) ['"`]([\w.+-]+)['"`]:? (?:not found|failed: No such file|executable file not found)|(?<![\w-])([\w-]+) executable not found/,
    /(?:could not|cannot|failed to|unable to) (?:run|execute|spawn) (?:program )?['"`]?([\w.+-]+)['"`]?:.{0,60}(?:NotFound|No such file)/,
  ],
  'gi',
);

/** The vocabulary of error messages and of source code, which says nothing about any one commit. */
const COMMON = new Set(
  `the and for not but was are has had its this that with from into than then when have been does did can cannot could should must
  error errors err failed failure fail fatal exception expected actual received got want found find missing invalid unexpected
  assert assertion assertionerror typeerror equal equals value values true false null none nil undefined test tests testing spec
  file files line lines module modules function method class type object string number const let var return import require new
  src lib index main run running code exit npm node stack call async await self name path such directory command`.split(
    /\s+/,
  ),
);

export const wordsOf = (text: string): string[] => text.match(/[A-Za-z_][\w]*(?:[-+]\w+)*\+*/g) ?? [];

/** Whether a path in the repository is the one that a log gives, of which either may be the longer. */
export function isSamePath(path: string, named: string): boolean {
  const lower = `/${path.toLowerCase()}`;
  return lower.endsWith(`/${named}`) || `/${named}`.endsWith(lower);
}

const looksLikeCode = (word: string): boolean => /[a-z][A-Z]|\w[_-]\w|[A-Za-z]\d/.test(word);

export function cluesOf(symptoms: IssueSymptom[]): Clues {
  const considered = symptoms.filter((symptom) => symptom.kind !== 'none').slice(0, MAX_SYMPTOMS);
  const lines = considered.flatMap(({ title, lines }) => [title, ...lines.map((line) => withoutWorkspace(line.text))]);
  const text = lines.join('\n');
  const terms = new Map<string, number>();
  const note = (word: string, weight: number): void => {
    const term = word.toLowerCase();
    if (term.length > 2 && !COMMON.has(term)) terms.set(term, Math.max(terms.get(term) ?? 0, weight));
  };
  const pathPattern = /(?<![\w./@-])(?:\.{0,2}\/)?(?:[\w.@-]+\/)*[\w-]+(?:\.[\w-]+)*\.[a-z]\w{0,5}\b/gi;
  // The folders of a path are matched as a path, not as words.
  for (const word of wordsOf(text.replace(/(?<![\w.@-])(?:[\w.@-]*\/)+/g, ' ')))
    note(word, looksLikeCode(word) ? WEIGHT.identifier : WEIGHT.word);
  for (const [, quoted = ''] of text.matchAll(/['"`‘]([@\w./:-]{3,80})['"`’]/g))
    for (const word of wordsOf(quoted)) note(word, WEIGHT.quoted);
  for (const [, name = ''] of text.matchAll(/(?:node_modules|site-packages|gems)\/(?:@[\w-]+\/)?([\w-]+)/g))
    note(name, WEIGHT.identifier);
  const missing = [...text.matchAll(MISSING)].flatMap((match) => match.slice(1).find(Boolean)?.toLowerCase() ?? []);
  const own = lines.filter((line) => !isLibraryFrame(line.trim())).join('\n');
  const mentions = [...own.matchAll(pathPattern)].map(({ 0: path, index }) => ({
    path: path.toLowerCase().replace(/^(?:\.{1,2}\/)+/, ''),
    line: Number(LINE_NUMBER.exec(own.slice(index + path.length, index + path.length + 20))?.[1] ?? 0),
  }));
  return {
    paths: [...new Set(mentions.map(({ path }) => path))],
    places: mentions.filter(({ line }) => line > 0),
    terms,
    missing: [...new Set(missing)],
    commands: [
      ...new Set(
        considered.map(({ step }) => step.replace(/^Run /, '').toLowerCase()).filter((step) => step.length > 3),
      ),
    ],
  };
}
