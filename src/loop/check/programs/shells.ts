import { isTestCall } from '../../done/test-command.ts';
import { holdsDownload, type Stream } from '../../shell/walk.ts';
import { HIDDEN, isHidden } from '../../shell/words.ts';
import type { Invocation } from '../invocation.ts';
import type { Table } from './table.ts';

/** Scripts that only set up a shell's variables. */
const SET_UP =
  /(?:^|\/)(?:bin\/activate(?:\.\w+)?|\.(?:bash|zsh)rc|\.(?:bash_)?profile|\.cargo\/env|nvm\.sh|conda\.sh|\.env(?:\.\w+)?)$/;

function runStream(run: Invocation, { text, isDownload }: Stream): void {
  if (isDownload) run.does('runs-download');
  else if (text === undefined) run.note('opaque', { why: 'runs commands that are known only at run time' });
  else run.evaluates(text, run.scope.copy(), {});
}

/** Only a script that the agent wrote is read. The project's own are left to the agent's permissions. */
export function runScriptFile(run: Invocation, file: string): void {
  const content: Stream | undefined = holdsDownload(file) ? { isDownload: true } : run.contentOf(file);
  const interpreter = /^#!\s*(?:\S*\/env +)?(?:\S*\/)?([\w.]+)/.exec(content?.text ?? '')?.[1];
  if (content?.isCompiled) run.runsProject();
  else if (interpreter && !interpreter.endsWith('sh')) run.starts([interpreter, file]);
  else if (content?.isDownload || content?.text !== undefined) runStream(run, content);
  else if (file === HIDDEN || /^\/dev\/(?:stdin|fd)/.test(file)) runStream(run, run.input ?? {});
  else if (isTestCall([file]) && run.resolve([file]).every((path) => run.places.isInProject(path))) run.runsProject();
  else run.note('unknown');
}

function shell(run: Invocation): void {
  // `+x` turns off what `-x` turns on.
  run.args = run.args.map((arg) => arg.replace(/^\+(?=[a-mo-zO]+$)/, '-'));
  const given = run.parseLeading('-o -O --rcfile');
  const [first, ...rest] = given.operands;
  if (given.has('-n')) return;
  if (given.has('-c')) {
    const scope = run.scope.copy();
    // Only exported variables reach another shell.
    for (const name of scope.variables.keys()) if (name !== 'HOME') scope.variables.delete(name);
    // One `{}` of find's may stand for several patterns, so only a lone argument is known.
    if (rest.length <= 2) for (const [at, value] of rest.entries()) scope.variables.set(String(at), value);
    run.evaluates(first ?? '', scope);
  } else if (first !== undefined && first !== '-' && !given.has('-s')) runScriptFile(run, first);
  else if (run.input) runStream(run, run.input);
  else run.note('unknown');
}

export const SHELLS: Table = {
  'sh bash zsh dash ksh ash fish csh tcsh': shell,
  eval(run) {
    if (run.args.some(isHidden)) run.note('unknown', { why: 'evaluates text that is known only at run time' });
    run.evaluates(run.args.join(' '), run.scope);
  },
  'source .'(run) {
    const [file = ''] = run.args;
    if (SET_UP.test(file) && !run.contentOf(file)) run.runsProject();
    else runScriptFile(run, file);
    run.scope.variables.clear();
    run.scope.variables.set('HOME', run.places.workspace.home);
  },
};
