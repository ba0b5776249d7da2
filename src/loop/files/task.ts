import { isCompound, namesIn, termsOf } from '../terms.ts';

const TITLE_CHARS = 200;
const MAX_PHRASES = 150;
const PHRASE_WORDS = 4;
const FILE = /[\w@.\\/-]{1,300}\.[a-zA-Z]\w{0,5}\b/g;
const FRAME = /File "([^"\n]{1,300})", line \d+|(?<![\w.\\/-])([\w@.\\/-]{1,300}\.[a-z]{1,5})(?::\d+| in \w)/g;

/** What a task says about where to look. */
export interface Clues {
  /** How often each term comes. */
  terms: Map<string, number>;
  titleTerms: Set<string>;
  /** Those of its sentences, as against its code and output. */
  proseTerms: Set<string>;
  /** Names as they are written, and how surely each is one from the code. */
  names: Map<string, number>;
  titleNames: Set<string>;
  paths: string[];
  /** Dotted names, as paths. */
  modules: string[];
  /** The files of stack frames, innermost first. */
  frames: string[];
  /** Runs of words that may be quoted from a message or a line of code. */
  phrases: string[];
}

const slashed = (path: string): string => path.replaceAll('\\', '/');

function namesOf(text: string): Map<string, number> {
  const marked = new Set(text.match(/(?<=[`.])\w+|\b\w+(?=[(`])/g));
  const certainty = (name: string): number =>
    isCompound(name) ? 1 : marked.has(name) ? 0.7 : /^[A-Z]/.test(name) ? 0.5 : 0.15;
  return new Map(namesIn(text).map((name) => [name, certainty(name)]));
}

function phrasesOf(text: string): string[] {
  const lines = text.split('\n').map((line) => line.trim());
  const code = lines.filter(
    (line) => line.length >= 20 && line.length <= 160 && /[=(]/.test(line) && !/^(?:from|import)\b/.test(line),
  );
  const messages = lines.flatMap(
    (line) => /(?:error|exception|warning|panic\w{0,10})\b[^:]{0,12}: (.{15,300})/i.exec(line)?.[1] ?? [],
  );
  const quotes = text.match(/(?<=["“])[^"”\n]{15,200}(?=["”])/g) ?? [];
  const runs = [...messages, ...quotes].flatMap((message) => {
    const words = message.split(' ');
    return words.slice(PHRASE_WORDS - 1).map((_, at) => words.slice(at, at + PHRASE_WORDS).join(' '));
  });
  return [...new Set([...runs, ...code])].slice(0, MAX_PHRASES);
}

export function cluesIn(task: string): Clues {
  // A form's instructions say nothing of this task.
  const text = task.replace(/<!--[\s\S]{0,2000}?-->/g, '').trim();
  const title = namesIn(text.slice(0, TITLE_CHARS).split(/[\r\n]/, 1)[0] ?? '');
  const terms = new Map<string, number>();
  for (const term of namesIn(text).flatMap(termsOf)) terms.set(term, (terms.get(term) ?? 0) + 1);
  const frames = Array.from(text.matchAll(FRAME), ([, python, other]) => slashed(python ?? other ?? ''));
  const sentences = text.split(/[\r\n]/).filter((line) => /(?:\b[a-z]{1,20} ){4}/.test(line));
  const dotted = text.match(/\b\w{1,60}(?:(?:\.|::)\w{1,60}){1,12}/g) ?? [];
  return {
    terms,
    titleTerms: new Set(title.flatMap(termsOf)),
    proseTerms: new Set([...title, ...sentences.flatMap(namesIn)].flatMap(termsOf)),
    names: namesOf(text),
    titleNames: new Set(title),
    paths: [...new Set(text.match(FILE)?.map(slashed))].filter((path) => frames.length < 2 || !frames.includes(path)),
    modules: [...new Set(dotted.map((name) => name.replace(/\.|::/g, '/')))],
    frames: [...new Set(/Traceback|, line \d/.test(text) ? frames.reverse() : frames)],
    phrases: phrasesOf(text),
  };
}
