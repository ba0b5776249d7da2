import { HIDDEN } from '../../shell/words.ts';
import type { Invocation } from '../invocation.ts';
import type { Table } from './table.ts';

const STARTS = /^-(?:exec|ok)(?:dir)?$/;
const NARROWS = /^-(?:i?name|i?path|i?regex|[acm](?:time|min)|newer|size|empty|user|group|perm|inum|samefile|links)$/;
const VALUED = /^-(?:i?l?name|i?path|i?wholename|i?regex|x?type|printf|fprint0?|fls)$/;

/** The patterns of which a file's name is known to match one. Nothing, if it may have any name. */
type Names = string[] | undefined;

interface Action {
  word: string;
  args: string[];
  names: Names;
}

/** Each action of an expression, with what the tests that lead to it say of a file's name. */
function actionsIn(expression: string[]): Action[] {
  const [words, actions] = [[...expression], [] as Action[]];
  const term = (known: Names): Names => {
    const word = words.shift() as string;
    if (word === '!' || word === '-not') {
      if (words.length > 0) term(known);
      return known;
    }
    if (word === '(') {
      const names = alternatives(known);
      words.shift();
      return names;
    }
    const end = STARTS.test(word) ? words.findIndex((each) => /^[;+]$/.test(each)) : VALUED.test(word) ? 1 : 0;
    const args = words.splice(0, end < 0 ? words.length : end);
    if (/^-(?:delete|f?print[f0]?|f?ls)$/.test(word) || STARTS.test(word)) {
      const file = word === '-fprintf' ? words.splice(0, 1) : [];
      actions.push({ word, args: [...args, ...file], names: known });
    }
    return /^-i?name$/.test(word) ? (known ?? args) : known;
  };
  const alternatives = (known: Names): Names => {
    const found: Names[] = [];
    let names = known;
    while (words.length > 0 && words[0] !== ')') {
      if (/^(?:-or?|,)$/.test(words[0] as string)) {
        words.shift();
        found.push(names);
        names = known;
      } else names = term(names);
    }
    found.push(names);
    return found.includes(undefined) ? undefined : [...new Set(found.flatMap((each) => each ?? []))];
  };
  const names = alternatives(undefined);
  while (words.shift()) alternatives(undefined);
  return actions.length > 0 ? actions : [{ word: '-print', args: [], names }];
}

function find(run: Invocation): void {
  const args = run.args.filter((arg, at) => at > 0 || !/^-[HLPEdsx]$/.test(arg));
  const start = args.findIndex((arg) => /^[-(!]/.test(arg));
  const given = start < 0 ? args : args.slice(0, start);
  const [roots, expression] = [given.length > 0 ? given : ['.'], args.slice(given.length)];
  const isNarrowed = expression.some((word) => NARROWS.test(word));
  // Some of a home folder is not all of it, while any part of build output is build output.
  const anyIn = (root: string): string =>
    isNarrowed && !run.resolve([`${root}/`]).every((path) => run.places.isDisposable(path)) ? HIDDEN : '*';
  const found = ({ names }: Action): string[] =>
    roots.flatMap((root) => (names ?? [anyIn(root)]).map((name) => `${root}/**/${name}`));
  const actions = actionsIn(expression);
  for (const action of actions) {
    if (action.word === '-delete') run.deletes(found(action));
    else if (action.word.startsWith('-f')) run.writes(action.args.slice(0, 1));
    else if (STARTS.test(action.word))
      run.starts(action.args.flatMap((arg) => (arg === '{}' ? found(action) : [arg.replaceAll('{}', HIDDEN)])));
  }
  run.output = actions.every(({ word }) => /^-print0?$/.test(word)) ? { paths: actions.flatMap(found) } : {};
}

function xargs(run: Invocation): void {
  const given = run.parseLeading('-I -J -n -P -L -d -s -E -a --max-args --max-procs --delimiter --arg-file');
  const items = (!given.has('-a --arg-file') && run.input?.paths) || [HIDDEN];
  const mark = given.value('-I -J --replace') ?? (given.has('-i --replace') ? '{}' : undefined);
  const argv = given.operands.length > 0 ? given.operands : ['echo'];
  const filled = mark
    ? argv.flatMap((arg) => (arg === mark ? items : [arg.replaceAll(mark, HIDDEN)]))
    : [...argv, ...items];
  run.starts(filled, { input: {} });
}

export const FIND: Table = {
  'find gfind': find,
  xargs,
  'fd fdfind'(run) {
    const at = run.args.findIndex((arg) => /^(?:-[xX]|--exec(?:-batch)?)$/.test(arg));
    if (at >= 0) run.starts([...run.args.slice(at + 1), HIDDEN]);
  },
  parallel(run) {
    const [command = ''] = run.parseLeading('-j -P -n -N -I -a --jobs --colsep').operands.join(' ').split(':::');
    run.evaluates(`${command.replace(/\{[^{}\s]*\}/g, HIDDEN)} ${HIDDEN}`);
  },
};
