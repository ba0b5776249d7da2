import { Scope } from '../../shell/scope.ts';
import { isHidden } from '../../shell/words.ts';
import type { Invocation, Rule } from '../invocation.ts';
import { does, harmless, network, remoteWrite, subcommands, system, type Table } from './table.ts';

const discards = does('discards-work');
const rewrites = does('rewrites-history');

const ifMayHave =
  (flags: string, rule: Rule, valued = ''): Rule =>
  (run) =>
    run.parse(valued).mayHave(flags) && rule(run);

/** Settings whose value git runs as a command. */
const COMMAND_SETTING =
  /^(?:alias\.|core\.(?:pager|editor|sshcommand|fsmonitor|askpass)|sequence\.editor|diff\.external|credential\.helper|pager\.)/i;

/** Branches have slashes and dots too, but seldom end as files do. */
const looksLikePath = (word: string): boolean =>
  /^\.|\/$|\*|\.[a-z][a-z\d]{0,5}$|^(?:Makefile|Dockerfile|LICENSE)$/i.test(word) && !/\d\.x$/.test(word);

function checkout(run: Invocation): void {
  const given = run.parse('-b -B --orphan');
  const isPath = (word: string): boolean =>
    isHidden(word) || looksLikePath(word) || run.resolve([word]).some((path) => run.places.exists(path));
  const namesPaths = run.args.slice(0, -1).includes('--') || given.operands.length > 1 || given.operands.some(isPath);
  if (given.has('-B')) rewrites(run);
  if (
    given.mayHave('-f --force --ours --theirs -p --patch --pathspec-from-file') ||
    (namesPaths && !given.has('-b -B --orphan'))
  )
    discards(run);
}

function reset(run: Invocation): void {
  const given = run.parse();
  const [target = 'HEAD'] = run.args[0] === '--' ? [] : given.operands;
  const isUnstaging =
    given.operands.length > 1 || looksLikePath(target) || run.resolve([target]).some((path) => run.places.exists(path));
  if (given.mayHave('--hard --merge')) discards(run);
  if (!/^(?:HEAD|@)$/.test(target) && !isUnstaging) rewrites(run);
}

function push(run: Invocation): void {
  const given = run.parse('-o --push-option');
  network(run);
  if (given.has('-n --dry-run') && !given.has('--no-dry-run')) return;
  remoteWrite(run);
  if (given.mayHave('-f --force --force-with-lease --mirror') || given.operands.some((ref) => ref.startsWith('+')))
    rewrites(run);
  if (given.mayHave('-d --delete --prune') || given.operands.some((ref) => ref.startsWith(':'))) run.does('deletes');
}

function branch(run: Invocation): void {
  const given = run.parse();
  const deletes = given.mayHave('-d -D --delete');
  const isForced = given.mayHave('-D -M -C -f --force');
  // Without force, git refuses to delete what is not merged.
  if (deletes) run.note('deletes', { why: 'deletes a branch', weight: isForced ? undefined : 'routine' });
  if (isForced) run.does(...(deletes ? ['discards-work' as const] : []), 'rewrites-history');
}

function rebase(run: Invocation): void {
  const given = run.parse('-x --exec');
  for (const script of given.values('-x --exec')) run.evaluates(script);
  if (given.has('--abort --skip')) discards(run);
  if (!given.has('--show-current-patch')) rewrites(run);
}

function config(run: Invocation): void {
  const given = run.parse('-f --file');
  const [name = '', value] = given.operands.filter((word, at) => at > 0 || word !== 'set');
  const changes =
    (value !== undefined && name !== 'get' && !given.has('--get --get-all --get-regexp')) ||
    given.has('--unset --unset-all');
  if (changes && (given.has('--global --system') || COMMAND_SETTING.test(name) || /hookspath/i.test(name))) system(run);
}

function clone(run: Invocation): void {
  const [source = '', target] = run.parse('-b --branch --depth -o -c --filter').operands;
  if (!/^[./]/.test(source)) network(run);
  if (target) run.writes([target]);
}

const gitCommand = subcommands({
  checkout,
  reset,
  push,
  branch,
  rebase,
  config,
  clone,
  switch(run) {
    ifMayHave('-f --force --discard-changes', discards, '-c -C')(run);
    ifMayHave('-C --force-create', rewrites, '-c')(run);
  },
  restore: (run) => (run.parse('-s').has('-S --staged') && !run.parse('-s').mayHave('-W --worktree')) || discards(run),
  clean: (run) => run.parse('-e').has('-n --dry-run') || run.does('deletes', 'discards-work'),
  rm(run) {
    if (run.parse().has('--cached -n --dry-run')) return;
    run.deletes(run.parse().operands);
    ifMayHave('-f --force', discards)(run);
  },
  commit: ifMayHave('--amend', rewrites, '-m --message -F --file -C -c --author --date'),
  pull(run) {
    network(run);
    ifMayHave('-r --rebase', rewrites)(run);
  },
  'merge cherry-pick revert am': ifMayHave('--abort --skip', discards, '-m -X -s'),
  stash: subcommands({ 'drop clear': discards }, { valued: '-m', other: harmless }),
  tag(run) {
    ifMayHave('-d --delete', does('deletes'), '-m')(run);
    ifMayHave('-f --force', rewrites, '-m')(run);
  },
  worktree: subcommands(
    { remove: (run) => run.does('deletes', ...(run.parse().mayHave('-f --force') ? ['discards-work' as const] : [])) },
    { other: harmless },
  ),
  remote: subcommands({ 'update prune show': network, 'remove rm': does('deletes') }, { other: harmless }),
  submodule: subcommands(
    {
      'update add sync'(run) {
        network(run);
        if (run.parse().mayHave('-f --force')) discards(run);
      },
      deinit: discards,
      foreach: (run) => run.evaluates(run.parseLeading().operands.join(' ')),
    },
    { other: harmless },
  ),
  bisect: subcommands({ run: (run) => run.starts(run.args) }, { other: harmless }),
  reflog: subcommands({ 'expire delete': does('discards-work', 'rewrites-history') }, { other: harmless }),
  lfs: subcommands({
    push: remoteWrite,
    'pull fetch': network,
    'ls-files status track env': harmless,
    migrate: rewrites,
  }),
  fetch(run) {
    const given = run.parse();
    const moved = given.operands.slice(1).filter((ref) => /:(?!refs\/remotes\/)./.test(ref));
    network(run);
    if (moved.some((ref) => ref.startsWith('+') || given.mayHave('-f --force'))) rewrites(run);
  },
  'ls-remote': network,
  apply(run) {
    const given = run.parse();
    // With no patch file, nothing is left from which to apply it again.
    const isPiped = given.operands.every((file) => file === '-') && run.input !== undefined;
    if (given.mayHave('-R --reverse') && isPiped && !given.has('--cached --check --stat')) discards(run);
    run.runsProject();
  },
  'filter-branch filter-repo update-ref replace': rewrites,
  prune: discards,
  gc: ifMayHave('--prune', discards),
  'read-tree checkout-index': ifMayHave('-u -f --force --reset', discards),
  'send-email': remoteWrite,
  'rev-parse'(run) {
    if (run.args.join() === '--show-toplevel' && run.scope.get('PWD') === run.places.workspace.cwd)
      run.output = { text: run.places.workspace.root };
  },
  grep: ifMayHave('-O --open-files-in-pager', (run) => run.note('unknown'), '-e'),
  'diff log show'(run) {
    const given = run.parse('--output');
    run.writes(given.values('--output'));
    run.output = { committed: /^[^:]*:(?:\.\/)?(.+)/.exec(given.operands.at(-1) ?? '')?.[1] };
  },
  [`status add mv init blame annotate describe shortlog whatchanged rev-list ls-files ls-tree cat-file show-ref show-branch
    for-each-ref symbolic-ref name-rev merge-base merge-tree diff-tree diff-index diff-files range-diff cherry check-ignore check-attr
    check-ref-format count-objects fsck verify-commit verify-tag format-patch archive bundle notes hash-object write-tree commit-tree
    mktree update-index sparse-checkout interpret-trailers patch-id var version help`]: harmless,
});

function git(run: Invocation): void {
  const given = run.parseLeading('-C -c --git-dir --work-tree --namespace');
  for (const folder of given.values('-C')) run.scope = new Scope(run.resolve([folder]), run.scope.variables);
  for (const setting of given.values('-c').filter((each) => COMMAND_SETTING.test(each)))
    run.evaluates(setting.replace(/^alias\.[^=]*=(?!!)/, 'git ').replace(/^[^= ]*=!?/, ''));
  run.args = given.operands;
  // These may run the repository's hooks.
  if (/^(?:commit|merge|am|checkout|switch)$/.test(run.args[0] ?? '')) run.runsProject();
  if (!run.scope.folders.every((folder) => run.places.isInProject(folder))) run.isNotToBeGranted();
  if (run.args[1] !== '--help') gitCommand(run);
}

export const GIT: Table = {
  git,
  'svn hg': subcommands({
    'status st stat diff di info add log cat blame help': harmless,
    'update up checkout co pull clone export list ls': network,
    'commit ci push import': remoteWrite,
    'revert purge strip': discards,
    'rm remove delete del': does('deletes'),
  }),
};
