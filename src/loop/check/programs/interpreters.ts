import { holdsDownload, type Stream } from '../../shell/walk.ts';
import { HIDDEN, isHidden } from '../../shell/words.ts';
import type { Invocation, Rule } from '../invocation.ts';
import { readCode } from './code.ts';
import { network, remoteWrite, runsProject, subcommands, type Table } from './table.ts';
import { runNamedTask, soundsRisky } from './tasks.ts';

const QUIET_MODULES =
  /^(?:json\.tool|unittest|doctest|venv|py_compile|compileall|timeit|site|sysconfig|platform|pydoc|cProfile|pdb|dis|ast|tokenize|base64|sphinx|build|zipfile|tarfile)$/;

function runCode(run: Invocation, { text, isDownload }: Stream): void {
  if (isDownload || holdsDownload(text ?? '')) run.does('runs-download');
  else if (text === undefined || text === HIDDEN)
    run.note('opaque', { why: 'runs code that is known only at run time' });
  else readCode(run, text);
}

/** A script of the project's is trusted as far as its tests are, unless its name warns. One that the agent wrote is read. */
function runFile(run: Invocation, [file, ...args]: string[]): void {
  run.runsProject();
  if (file === undefined || file === '-') return void (run.input && runCode(run, run.input));
  const content = holdsDownload(file) ? { isDownload: true } : run.contentOf(file);
  if (content?.isDownload || content?.text !== undefined) runCode(run, content);
  else if (/(?:^|\/)(?:manage\.py|setup\.py|artisan)$/.test(file)) runNamedTask(run, args[0] ?? 'help');
  else if (soundsRisky(file) || isHidden(file) || run.resolve([file]).some((path) => run.places.isSystem(path)))
    run.note('unknown');
}

const interpreter =
  (inline: string, valued = ''): Rule =>
  (run) => {
    const given = run.parseLeading(`${inline} ${valued}`);
    if (/^(?:perl|ruby)$/.test(run.name) && given.has('-i')) run.writes(given.operands);
    if (given.has(inline)) runCode(run, { text: given.values(inline).join('\n') });
    else runFile(run, given.operands);
  };

function python(run: Invocation): void {
  const at = run.args.findIndex((arg) => !/^-[a-bd-ln-zA-Z]\w*$|^(?:ignore|error|dev|always|default)\b/.test(arg));
  const [module = '', ...args] = run.args.slice(at + 1);
  if (run.args[at] !== '-m') interpreter('-c', '-W -X')(run);
  else if (QUIET_MODULES.test(module)) run.runsProject();
  else if (module === 'http.server') run.does('network');
  else run.starts([module === 'django' ? 'django-admin' : module, ...args]);
}

const javascript = interpreter(
  '-e --eval -p --print',
  '-r --require --import --loader --env-file --input-type -C --conditions',
);

export const INTERPRETERS: Table = {
  'python pypy py ipython': python,
  'node nodejs tsx ts-node vite-node': javascript,
  'perl ruby': interpreter('-e -E', '-I -M -r'),
  php: interpreter('-r', '-d'),
  'lua Rscript julia elixir': interpreter('-e'),
  java: (run) => runFile(run, run.parseLeading('-cp -classpath --class-path -p').operands),
  deno: subcommands({
    'test lint fmt check bench doc info compile': runsProject,
    run: javascript,
    eval: (run) => runCode(run, { text: run.parse().operands.join('\n') }),
    task: (run) => runNamedTask(run, run.args[0] ?? 'help'),
    'add install cache': network,
    'publish deploy': remoteWrite,
  }),
};
