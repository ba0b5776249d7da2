import { basename, dirname } from 'node:path';
import { HIDDEN } from '../../shell/words.ts';
import type { Invocation, Rule } from '../invocation.ts';
import { isDisk } from '../places.ts';
import type { Table } from './table.ts';

const TARGET = '-t --target-directory';

const writesOperands =
  (valued = ''): Rule =>
  (run) =>
    run.writes(run.parse(valued).operands);

/** The sources of a copy or a move, and the files that it makes. */
function transfer(run: Invocation): { sources: string[]; targets: string[] } {
  const given = run.parse(`${TARGET} -S -m -o -g`);
  const sources = [...given.operands];
  const target = given.value(TARGET) ?? (sources.length > 1 ? (sources.pop() as string) : '.');
  const isFolder =
    given.has(TARGET) || sources.length > 1 || run.resolve([`${target}/`]).some(run.places.workspace.isFolder);
  return { sources, targets: isFolder ? sources.map((source) => `${target}/${basename(source)}`) : [target] };
}

const keepsTargets = (run: Invocation): boolean => run.parse().has('-n --no-clobber -i --interactive -b --backup');

function copy(run: Invocation): void {
  const { sources, targets } = transfer(run);
  if (!keepsTargets(run)) run.replaces(targets);
  if (sources.includes('/dev/null')) run.deletes(targets);
  run.writes(targets, run.contentOf(sources[0] ?? HIDDEN));
}

function move(run: Invocation): void {
  const { sources, targets } = transfer(run);
  const from = run.resolve(sources);
  if (targets.includes('/dev/null') || from.some((path) => run.places.isVital(path))) run.deletes(sources);
  if (from.some((path) => run.places.holdsSystem(path))) run.does('system');
  if (!from.every((path) => run.places.isInProject(path))) run.isNotToBeGranted();
  if (!keepsTargets(run)) run.replaces(targets);
  // Moving something of value into a scratch folder must not make it free to delete.
  if (!from.every((path) => run.places.isDisposable(path))) run.places.filled.push(...run.resolve(targets));
  run.writes(targets, run.contentOf(sources[0] ?? HIDDEN));
}

function link(run: Invocation): void {
  const { targets } = transfer(run);
  if (run.parse().has('-f --force')) run.replaces(targets);
  run.places.filled.push(...run.resolve(targets));
  run.writes(targets);
}

function makeFolder(run: Invocation): void {
  for (const path of run.resolve(run.parse('-m --mode').operands)) {
    const missing = [path];
    for (let up = dirname(path); up.length > 1 && !run.places.exists(up); up = dirname(up)) missing.unshift(up);
    run.writes(missing.filter((each) => each !== run.places.workspace.home));
  }
}

function changeMode(run: Invocation): void {
  const [mode = '', ...files] = run.args.filter((arg) => !/^-(?:[Rvcfh]+|-.*)$/.test(arg));
  const paths = run.resolve(files);
  const isOutside = (path: string): boolean =>
    path.startsWith('/') && !run.places.isInProject(path) && !run.places.isTemporary(path);
  const isWide = /^0?777$|^[2467]\d{3}$|\+\w*s|^[ao]\w*\+\w*w/.test(mode);
  if (run.parse().has('-R') && paths.some((path) => run.places.isVital(path)))
    run.note('system', { weight: 'ruinous' });
  else if (isWide || paths.some(isOutside)) run.note('system', { why: 'changes who may use files' });
}

function tar(run: Invocation): void {
  const [first = '', ...rest] = run.args;
  run.args = [first.startsWith('-') ? first : `-${first}`, ...rest];
  const given = run.parse('-f --file -C --directory -T -X --exclude -I');
  if (given.has('--remove-files --delete')) run.does('deletes');
  if (given.has('--to-command --checkpoint-action --use-compress-program -I')) run.note('unknown');
  if (given.has('-x --extract')) run.writes([given.value('-C --directory') ?? '.']);
  if (given.has('-c -r -u --create')) run.writes(given.values('-f --file').filter((file) => file !== '-'));
}

function diskCopy(run: Invocation): void {
  const value = (name: string): string[] =>
    run.args.filter((arg) => arg.startsWith(name)).map((arg) => arg.slice(name.length));
  const overwritten = run
    .resolve(value('of='))
    .filter((path) => isDisk(path) || (!path.startsWith('/dev/') && run.places.exists(path)));
  if (overwritten.length > 0) run.deletes(overwritten);
  run.writes(value('of='));
}

export const FILES: Table = {
  rmdir(run) {
    const { operands } = run.parse();
    // It takes only empty folders.
    if (run.resolve(operands).every((path) => run.places.isInProject(path))) run.note('deletes', { weight: 'routine' });
    else run.deletes(operands);
  },
  'rm unlink rimraf trash trash-put del-cli srm': (run) => run.deletes(run.parse().operands),
  'shred truncate': (run) => run.deletes(run.parse('-n -s --size -r').operands),
  'cp install ditto': copy,
  mv: move,
  ln: link,
  mkdir: makeFolder,
  mktemp(run) {
    const path = `/tmp/mktemp.${run.places.created.length}`;
    run.places.create(path);
    if (run.args.every((arg) => /^-[dqt]+$/.test(arg))) run.output = { text: path };
  },
  touch: writesOperands('-t -d -r'),
  chmod: changeMode,
  tar,
  dd: diskCopy,
  unzip: (run) => run.parse('-d').has('-l -p -t') || run.writes([run.parse('-d').value('-d') ?? '.']),
  zip: (run) => (run.parse().has('-m -d') ? run.does('deletes') : run.writes(run.parse().operands.slice(0, 1))),
  'gzip gunzip bzip2 bunzip2 xz unxz zstd pigz compress uncompress': (run) =>
    run.parse().has('-c -l -t --stdout') || run.writes(run.parse().operands),
  'mkfifo dos2unix unix2dos sponge': writesOperands(),
  patch(run) {
    const given = run.parse('-p -i -d -o -r -B -z');
    run.runsProject();
    if (!given.has('--dry-run')) run.writes([...given.operands.slice(0, 1), ...given.values('-o -d')]);
  },
  'apply_patch rename split csplit cpio convert magick mogrify ffmpeg pandoc dot 7z unrar ar jar strip': (run) =>
    run.runsProject(),
};
