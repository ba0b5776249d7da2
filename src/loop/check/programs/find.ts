import { HIDDEN } from '../../shell/words.ts';
import type { Invocation } from '../invocation.ts';
import type { Table } from './table.ts';

const STARTS = /^-(?:exec|ok)(?:dir)?$/;
const ACTS = /^-(?:delete|print0?|(?:exec|ok)(?:dir)?)$/;
const NARROWS = /^-(?:i?name|i?path|i?regex|[acm](?:time|min)|newer|size|empty|user|group|perm|inum|samefile|links)$/;

/** Patterns that cover all that the action at `end` can get. Without a name for each alternative, that is anything. */
function matches(roots: string[], expression: string[], end: number): string[] {
  const tests = expression.slice(0, end);
  const isNegated = tests.some((word) => /^(?:!|-not|-prune)$/.test(word));
  const names = tests
    .join('\n')
    .split(/\n-or?\n/)
    .map((alternative) => /(?:^|\n)-i?name\n(.*)/.exec(alternative)?.[1]);
  const any = tests.some((word) => NARROWS.test(word)) ? HIDDEN : '*';
  return roots.flatMap((root) => names.map((name) => `${root}/**/${isNegated ? any : (name ?? any)}`));
}

function find(run: Invocation): void {
  const args = run.args.filter((arg, at) => at > 0 || !/^-[HLPEdsx]$/.test(arg));
  const start = args.findIndex((arg) => /^[-(!]/.test(arg));
  const given = start < 0 ? args : args.slice(0, start);
  const [roots, expression] = [given.length > 0 ? given : ['.'], args.slice(given.length)];
  for (let at = 0; at < expression.length; at++) {
    const word = expression[at] as string;
    const found = (): string[] => matches(roots, expression, at);
    if (word === '-delete') run.deletes(found());
    else if (/^-f(?:print[f0]?|ls)$/.test(word)) run.writes(expression.slice(at + 1, at + 2));
    else if (STARTS.test(word)) {
      const end = expression.findIndex((each, index) => index > at && /^[;+]$/.test(each));
      const argv = expression.slice(at + 1, end < 0 ? undefined : end);
      run.starts(argv.flatMap((arg) => (arg === '{}' ? found() : [arg.replaceAll('{}', HIDDEN)])));
      at += argv.length;
    }
  }
  const action = expression.findIndex((word) => ACTS.test(word));
  const isPlain = !expression.some((word) => word === '-printf' || STARTS.test(word));
  run.output = isPlain ? { paths: matches(roots, expression, action < 0 ? expression.length : action) } : {};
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
