import { Scope } from '../../shell/scope.ts';
import type { Invocation } from '../invocation.ts';
import { harmless, ifFlag, subcommands, type Table, wraps } from './table.ts';

const ASSIGNMENT = /^(\w+)=(.*)$/s;

function startWithVariables(run: Invocation, words: string[], scope = run.scope.copy()): void {
  const first = words.findIndex((word) => !ASSIGNMENT.test(word) && word !== '-');
  const pairs = words.slice(0, first < 0 ? undefined : first).map((word) => ASSIGNMENT.exec(word) ?? []);
  for (const [, name = '', value = ''] of pairs) run.sets(name, value);
  if (first >= 0) run.starts(words.slice(first), { scope });
}

function env(run: Invocation): void {
  const given = run.parseLeading('-u --unset -C --chdir -S --split-string');
  const folder = given.value('-C --chdir');
  const scope = new Scope(folder ? run.resolve([folder]) : run.scope.folders, run.scope.variables);
  const split = given.value('-S --split-string');
  if (split) run.evaluates([split, ...given.operands].join(' '), scope);
  else startWithVariables(run, given.operands, scope);
}

function elevate(run: Invocation): void {
  run.note('system', { why: 'runs as another user' });
  if (/^(?:su|runuser)$/.test(run.name)) run.evaluates(run.parse('-c --command -s -u').value('-c --command') ?? '');
  else startWithVariables(run, run.parseLeading('-u --user -g --group -p -h -C -D -U').operands);
}

function flock(run: Invocation): void {
  const [, ...argv] = run.parseLeading('-w -E --timeout').operands;
  if (argv[0] === '-c') run.evaluates(argv[1] ?? '');
  else run.starts(argv);
}

export const WRAPPERS: Table = {
  'env cross-env': env,
  'sudo doas pkexec su runuser': elevate,
  command: (run) => run.parseLeading().has('-v -V') || wraps()(run),
  'builtin nohup setsid busybox unbuffer chronic caffeinate valgrind noglob': wraps(),
  exec: wraps('-a'),
  time: wraps('-f -o'),
  'nice ionice': wraps('-n -c --adjustment'),
  stdbuf: wraps('-i -o -e'),
  'strace ltrace': wraps('-e -o -p -s'),
  'xvfb-run': wraps('-s -n --server-args'),
  'timeout gtimeout': wraps('-s -k --signal --kill-after', 1),
  'taskset faketime': wraps('', 1),
  flock,
  watch: (run) => run.evaluates(run.parseLeading('-n --interval').operands.join(' ')),
  hyperfine(run) {
    const given = run.parse('-w --warmup -r --runs -p --prepare -s --setup -c --cleanup --export-json');
    for (const script of [...given.operands, ...given.values('-p --prepare -s --setup -c --cleanup')])
      run.evaluates(script);
  },
  tmux: subcommands({
    'ls list-sessions list-windows list-panes capture-pane show show-options has-session': harmless,
    'new new-session new-window split-window send-keys send'(run) {
      run.note('unknown');
      run.evaluates(run.parse('-s -t -n -c -x -y').operands.join(' '));
    },
    'kill-server kill-session': (run) => run.does('system'),
  }),
  screen: ifFlag('-l', harmless, (run) => run.note('unknown')),
};
