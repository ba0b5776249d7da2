import type { Word, WordPart } from 'unbash';

/** Stands in an argument for text that is known only when the command runs. No real argument can hold it. */
export const HIDDEN = '\0';

const MAX_ALTERNATIVES = 64;
const FIELD_BREAK = '\x01';

export const isHidden = (text: string): boolean => text.includes(HIDDEN);

/** A list of words, written as one string. */
export const wordsOf = (list: string): string[] => list.trim().split(/\s+/);

export interface Expander {
  variable(name: string): string;
  /** Visits whatever the part would run, and gives what it would print. */
  substitute(part: WordPart): string;
}

function partText(part: WordPart, expander: Expander): string {
  switch (part.type) {
    case 'Literal':
    case 'Glob':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'DoubleQuoted':
    case 'LocaleString':
      return textOf(part.parts, expander);
    case 'SimpleExpansion':
      return expander.variable(part.text.slice(1));
    case 'ParameterExpansion':
      if (!part.prefix && !part.index && !part.operation) return expander.variable(part.parameter);
  }
  return expander.substitute(part);
}

export const textOf = (parts: readonly WordPart[], expander: Expander): string =>
  parts.map((part) => partText(part, expander)).join('');

function alternatives(part: WordPart, expander: Expander): string[] {
  if (part.type === 'BraceExpansion' && /^\{[^{}$`'"\\,]*,[^{}$`'"\\]*\}$/.test(part.text))
    return part.text.slice(1, -1).split(',');
  const text = partText(part, expander);
  return [/Expansion$/.test(part.type) ? text.replace(/\s+/g, FIELD_BREAK) : text];
}

const withHome = (word: Word, text: string, expander: Expander): string =>
  word.text.startsWith('~')
    ? text.replace(/^~[^/]*/, (tilde) => (tilde === '~' ? expander.variable('HOME') : HIDDEN))
    : text;

/** A word as one string, as in an assignment. */
export const valueOfWord = (word: Word, expander: Expander): string =>
  withHome(word, word.parts ? textOf(word.parts, expander) : word.value, expander);

/** The arguments that a word becomes. Globs stay as they are written. */
export function argumentsOf(word: Word, expander: Expander): string[] {
  if (!word.parts) return [valueOfWord(word, expander)];
  let texts = [''];
  for (const part of word.parts) {
    const endings = alternatives(part, expander);
    texts = texts.flatMap((text) => endings.map((ending) => text + ending));
    if (texts.length > MAX_ALTERNATIVES) texts = [HIDDEN];
  }
  const fields = texts.flatMap((text) => withHome(word, text, expander).split(FIELD_BREAK));
  return /["']/.test(word.text) ? fields : fields.filter(Boolean);
}

export const quoted = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** Reads back what `shellLine` wrote. */
export const argvOfLine = (line: string): string[] =>
  (line.match(/(?:'[^']*'|\\'|[^\s'\\])+/g) ?? []).map((word) => word.replace(/'([^']*)'|\\(')/g, '$1$2'));

/** Writes arguments so that a shell reads them back unchanged. */
export const shellLine = (argv: readonly string[]): string => argv.map(quoted).join(' ');
