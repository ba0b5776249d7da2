import { HIDDEN, wordsOf } from '../../shell/words.ts';
import type { Effect } from '../effects.ts';
import type { Rule } from '../invocation.ts';

/** Rules by name. A key lists all the names that share a rule. */
export type Table = Record<string, Rule>;

export function lookUp(table: Table, name: string): Rule | undefined {
  return Object.entries(table).find(([names]) => names.includes(name) && wordsOf(names).includes(name))?.[1];
}

export const harmless: Rule = () => {};
export const unknown: Rule = (run) => run.note('unknown');
export const runsProject: Rule = (run) => run.runsProject();
/** Prints a shell's set-up, for `eval`. */
export const printsSetUp: Rule = (run) => {
  run.runsProject();
  run.output = { text: '' };
};
export const cleans: Rule = (run) => {
  run.runsProject();
  run.note('deletes', { weight: 'routine' });
};

export const does =
  (...effects: Effect[]): Rule =>
  (run) =>
    run.does(...effects);

export const network = does('network');
export const remoteWrite = does('remote-write');
export const system = does('system');

/** One rule for a rehearsal, and another for the real thing, which `--dry-run=false` and `--no-dry-run` are. */
export const ifDryRun =
  (rehearsal: Rule, otherwise: Rule): Rule =>
  (run) => {
    const flag = run.args.findLast((arg) => /^--(?:no-)?dry-run\b/.test(arg)) ?? '';
    (/^--dry-run(?:=(?:true|client|server))?$/.test(flag) ? rehearsal : otherwise)(run);
  };

/** One rule if any of the flags is given, and another if not. */
export const ifFlag =
  (flags: string, given: Rule, otherwise: Rule = harmless): Rule =>
  (run) =>
    (run.parse().has(flags) ? given : otherwise)(run);

/** Picks a rule by the first operand. `valued` lists the flags before it that take a value. */
export function subcommands(table: Table, { valued = '', other = unknown, bare = harmless } = {}): Rule {
  return (run) => {
    const [name, ...rest] = run.parseLeading(valued).operands;
    if (name === HIDDEN && other === unknown)
      return run.note('opaque', { why: 'has a subcommand that is known only at run time' });
    const rule = name === undefined ? bare : lookUp(table, name);
    if (rule && name !== undefined) run.args = rest;
    (rule ?? other)(run);
  };
}

/** Starts the program that follows its own flags and `skipped` operands. */
export const wraps =
  (valued = '', skipped = 0): Rule =>
  (run) =>
    run.starts(run.parseLeading(valued).operands.slice(skipped));
