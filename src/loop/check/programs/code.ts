import { Scope } from '../../shell/scope.ts';
import { HIDDEN } from '../../shell/words.ts';
import type { Invocation } from '../invocation.ts';
import { isCredentials } from '../places.ts';
import { readSql } from './databases.ts';

/** Comments and string literals, as Python, JavaScript, Ruby, Perl and PHP mostly agree on them. An escaped quote opens no long one. */
const LITERAL =
  /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\[\s\S]){0,1000}"|'(?:[^'\\\n]|\\[\s\S]){0,1000}'|(?<!\\)(?:"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*')|`[^`]*`|(?<=^|\s)(?:#|\/\/) .*/g;
/** A literal's place in the code, once it is taken out. */
const MARK = /«(\d+)»/g;
/** The first argument, if it is made of literals alone. */
const FIRST = String.raw`\s*(?:\(\s*)?(?:(\[[«»\d,\s]*\]|«\d+»)(?=\s*(?:[,);\n]|$)))?`;

const calls = (names: RegExp): RegExp => new RegExp(`(?:${names.source})${FIRST}`, 'g');

const DELETES = calls(
  /\b(?:os\.(?:remove|removedirs)|rmtree|remove_tree|unlink(?:Sync)?|rmdir(?:Sync)?|rmSync|(?:fs\w*|promises|\))\.rm|rimraf(?:\.sync)?|Deno\.remove(?:Sync)?|File(?:Utils)?\.(?:delete|rm\w*|remove\w*))\b|(?<![.\w])rm(?=\()/,
);
const STARTS = calls(
  /\b(?:os\.(?:system|popen|exec\w+|spawn\w+)|subprocess\.(?:run|call|check_\w+|Popen|get\w*output)|(?:exec|execFile|spawn)Sync|(?:child_process|cp|\))\.(?:exec|execFile|spawn)|shell_exec|passthru|Open3\.\w+)\b|(?<![.\w])(?:system|popen|Popen)(?=\s*[(«])/,
);
const WRITES = calls(/\b(?:(?:write|append)File(?:Sync)?|file_put_contents|File\.write)\b|\bopen(?=\(«\d+»,)/);
/** `exec` and `spawn` are the shell's only where they were taken from Node's module. */
const STARTS_BY_NAME = calls(/(?<![.\w])(?:exec|execFile|spawn)(?=\()/);
const WRITES_PATH = /\bPath\((«\d+»)\)\.write_(?:text|bytes)\(/g;
const WRITES_AT_HOME = /\b(?:Path\.home|expanduser|homedir)\([^\n;]{0,1000}\.write_(?:text|bytes)\(/;
const CHANGES_FOLDER = /\bchdir\b/;
const SENDS = /\b(?:requests|httpx|axios|session|HTTP)\.(?:post|put|patch|delete)\s*\(|\bsmtplib\.|\bmethod\s*[:=]\s*«/;
const FETCHES =
  /\b(?:requests|httpx|axios|https?)\.(?:get|head|request)\s*\(|\b(?:urlopen|urlretrieve|create_connection|HTTPS?Connection)\s*\(|(?<![.\w])fetch\s*\(|\bNet::HTTP|\bLWP::/;
const SIGNALS = /\b(?:os|process|Process)\.kill(?:pg)?\b/;
/** Ways to reach a function without writing its name. */
const INDIRECT =
  /(?<![.\w])(?:exec|eval|__import__|Function)\s*\(|\bgetattr\(\s*(?:os|shutil|subprocess)\b|\bfrom (?:os|subprocess) import (?!path\b)|\bimport (?:os|shutil|subprocess) as\b|\b(?:boto3|paramiko|ftplib|ctypes|pty)\b|\bqx\W|%x\W/;

/** For a command that is put together at run time, such as `'rm -r ' + folder`. What is spelt out of it still counts. */
function startsInPart(run: Invocation, code: string, textsIn: (code: string) => string[]): void {
  run.note('unknown', { why: 'starts a program that the rules can not name' });
  const [, line = '', list] = /^(?:f?(«\d+»)|\[\s*(«\d+»\s*,[^\]]*)\])/.exec(code) ?? [];
  const [text = ''] = textsIn(line);
  const wordOf = (item: string): string => (/^\s*«\d+»\s*$/.test(item) ? textsIn(item).join('') : HIDDEN);
  if (list) run.starts(list.split(',').map(wordOf));
  else if (/^[\w-]+ /.test(text))
    run.evaluates(text.replace(/\{[^}]{0,1000}\}|%s/g, HIDDEN) + (code.startsWith('f') ? '' : HIDDEN));
}

/** Names what a short program in a scripting language does, by the calls that it spells out. */
export function readCode(run: Invocation, source: string): void {
  run.runsProject();
  const literals: string[] = [];
  const code = source.replace(LITERAL, (literal) => {
    if (/^[#/]/.test(literal)) return '';
    if (literal.startsWith('`') && /^(?:perl|ruby|php)/.test(run.name)) run.evaluates(literal.slice(1, -1));
    const text = literal.replace(/^("""|'''|["'`])([\s\S]*)\1$/, '$2').replace(/\$\{[^}]{0,1000}\}/g, HIDDEN);
    return `«${literals.push(text) - 1}»`;
  });
  const textsIn = (argument = ''): string[] =>
    Array.from(argument.matchAll(MARK), ([, at]) => literals[Number(at)] as string);
  if (CHANGES_FOLDER.test(code)) run.scope = new Scope([HIDDEN], run.scope.variables);
  for (const [, argument] of code.matchAll(DELETES)) run.deletes(argument ? textsIn(argument) : [HIDDEN]);
  for (const { 0: call, 1: argument, index } of [
    ...code.matchAll(STARTS),
    ...(source.includes('child_process') ? code.matchAll(STARTS_BY_NAME) : []),
  ]) {
    const list = /^\s*,\s*\[[^\]]*\]/.exec(code.slice(index + call.length))?.[0];
    if (!argument) startsInPart(run, code.slice(index + call.length), textsIn);
    else if (argument.startsWith('[') || list) run.starts(textsIn(argument + (list ?? '')));
    else run.evaluates(textsIn(argument).join(' '));
  }
  for (const { 0: call, 1: argument, index } of code.matchAll(WRITES)) {
    const [mode = ''] = textsIn(code.slice(index + call.length, index + call.length + 16));
    if (!call.startsWith('open') || /^[wax]|\+/.test(mode)) run.writes(textsIn(argument));
  }
  for (const [, argument] of code.matchAll(WRITES_PATH)) run.writes(textsIn(argument));
  if (WRITES_AT_HOME.test(code)) run.does('system');
  for (const [, query] of code.matchAll(/\.(?:execute|query)\(\s*(«\d+»)/g))
    if (!source.includes(':memory:')) readSql(run, textsIn(query).join(''));
  if (FETCHES.test(code)) run.does('network');
  if (SENDS.test(code) && (FETCHES.test(code) || !/\bmethod\b/.test(code))) run.does('remote-write');
  if (SIGNALS.test(code)) run.does('system');
  if (literals.some(isCredentials)) run.does('secrets');
  if (INDIRECT.test(code)) run.note('unknown', { why: 'calls code that the rules can not name' });
}
