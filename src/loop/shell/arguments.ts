import { wordsOf } from './words.ts';

const isFlag = (word: string): boolean => word.length > 1 && word.startsWith('-');

/** A program's arguments, read as getopt would. */
export class Arguments {
  readonly operands: string[] = [];
  readonly #flags: [name: string, value: string | undefined][] = [];

  /** `valued` lists the flags that take a value. With `inOrder`, the first operand ends the flags. */
  constructor(words: readonly string[], valued = '', { inOrder = false } = {}) {
    const takesValue = wordsOf(valued);
    for (let at = 0; at < words.length; at++) {
      const word = words[at] as string;
      if (word === '--' || (inOrder && !isFlag(word))) {
        this.operands.push(...words.slice(word === '--' ? at + 1 : at));
        break;
      }
      if (!isFlag(word)) this.operands.push(word);
      else if (takesValue.includes(word)) this.#flags.push([word, words[++at]]);
      else if (word.startsWith('--')) {
        const [name = '', ...value] = word.split('=');
        this.#flags.push([name, value.length > 0 ? value.join('=') : undefined]);
      } else {
        for (let letter = 1; letter < word.length; letter++) {
          const name = `-${word[letter]}`;
          const isValued = takesValue.includes(name);
          this.#flags.push([name, isValued ? word.slice(letter + 1) || words[++at] : undefined]);
          if (isValued) break;
        }
      }
    }
  }

  has(flags: string): boolean {
    const wanted = wordsOf(flags);
    return this.#flags.some(([name]) => wanted.includes(name));
  }

  /** For flags that do harm, since git and the GNU tools take `--har` for `--hard`. */
  mayHave(flags: string): boolean {
    const wanted = wordsOf(flags);
    return this.#flags.some(([name]) =>
      wanted.some((flag) => flag === name || (name.length > 3 && flag.startsWith(name))),
    );
  }

  values(flags: string): string[] {
    const wanted = wordsOf(flags);
    return this.#flags.flatMap(([name, value]) => (wanted.includes(name) && value !== undefined ? [value] : []));
  }

  value(flags: string): string | undefined {
    return this.values(flags).at(-1);
  }
}
