import { wordsOf } from './shell/words.ts';

const NAME = /[A-Za-z_\u00c0-\u1fff][\w\u00c0-\u1fff]+/g;
const COMMON = new Set(
  wordsOf(`a about after all also an and any are as at be because been before being but by can could did do does doesn don
    for from had has have here how however i if in into is isn it its just like me more my no not of on one only or other our
    out please seem seems should so some such than thanks that the their them then there these they this those to too us use
    used using very was we were what when where which while who why will with would you your self def import return
    description expected actual behavior behaviour issue bug steps reproduce example following version versions`),
);

export const namesIn = (text: string): string[] => text.match(NAME) ?? [];

/** Whether a name could hardly be a word of prose. */
export const isCompound = (name: string): boolean => /_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}/.test(name);

/** Crude, but a task and the code pass through the same one. */
function stem(word: string): string {
  if (word.length <= 4) return word.replace(/(?<=..[^s])s$/, '');
  return word
    .replace(/ies$/, 'y')
    .replace(/(?<!s)s$/, '')
    .replace(/(?<=...)(?:ing|ed|er|or|(?<=t|s)ion|e)$/, '');
}

/** The stems of a name's parts, and the name itself if it has several or is a code: `parseURLs` gives `pars`, `url` and `=parseurls`. */
export function termsOf(name: string): string[] {
  const parts = name.split(/[_\d]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/).filter((part) => part.length > 1);
  const stems = parts
    .map((part) => part.toLowerCase())
    .filter((part) => !COMMON.has(part))
    .map(stem);
  return parts.length > 1 || /\d\d/.test(name) ? [...stems, `=${name.toLowerCase()}`] : stems;
}

export const partsOf = (name: string): string[] => termsOf(name).filter((term) => !term.startsWith('='));
