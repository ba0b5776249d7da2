import { loadConfig } from '../../app/config.ts';
import { Refusal } from '../../app/errors.ts';
import { type CheckRow, checkLines, rowOf } from '../../app/loop/batch.ts';
import { openLoop, testsAt } from '../../app/loop/open.ts';
import { decode } from '../../logs/read/decode.ts';
import { safeText } from '../../logs/read/redact.ts';
import { MAX_TASK_CHARS } from '../../loop/files/search.ts';
import type { Loop } from '../../loop/loop.ts';
import { shellLine } from '../../loop/shell/words.ts';
import { listener } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines, reportProblem, showStatus, tell } from '../output.ts';
import { truncate, WIDTH } from '../render/layout.ts';
import { bold, dim, green, percent, red, yellow } from '../render/style.ts';
import { hang } from '../render/wrap.ts';

interface Flags extends GlobalFlags {
  checkout?: string;
  exitCode?: boolean;
}

const SHOWN_LINES = 20;
const MAX_TIMER_MS = 2 ** 31 - 1;

const loopOf = (flags: Flags): Promise<Loop> => openLoop(loadConfig(flags), listener(), flags.checkout);

/** One word is a line for the shell. Several are a program and its arguments. */
const commandLine = (words: string[]): string => (words.length === 1 ? (words[0] as string) : shellLine(words));

async function readTask(): Promise<string> {
  if (process.stdin.isTTY) tell('Type or paste the task. Ctrl-D ends.');
  let task = '';
  for await (const text of decode(process.stdin)) {
    task += text;
    if (task.length > MAX_TASK_CHARS) break;
  }
  return task;
}

export async function files(given: string, flags: Flags & { top: number }): Promise<void> {
  const loop = await loopOf(flags);
  const task = given && given !== '-' ? given : await readTask();
  if (!task.trim()) throw new Refusal('The task is empty. Give it as an argument, or on standard input.');
  const files = await loop.files(task, { top: flags.top });
  if (flags.json) return printJson([{ files }]);
  if (files.length === 0) tell('No file shares a word with the task.');
  await printLines(
    files.map(({ path, score, line }) => `${dim(percent(score).padStart(5))}  ${safeText(path)}${dim(`:${line}`)}`),
  );
}

function renderCheck({ verdict, effects, why }: CheckRow): string[] {
  const paint = { allow: green, ask: yellow, deny: red }[verdict];
  return hang(
    `${bold(paint(verdict.toUpperCase().padEnd(5)))} `,
    `${why}${effects.length > 0 ? dim(` (${effects.join(', ')})`) : ''}`,
  );
}

export async function check(words: string[], flags: Flags & { batch?: boolean }): Promise<void> {
  const loop = await loopOf(flags);
  const rows = flags.batch
    ? checkLines(loop, process.stdin, reportProblem)
    : [rowOf(await loop.check(commandLine(words)))];
  for await (const row of rows) {
    await (flags.json ? printJson([row]) : printLines(renderCheck(row)));
    if (flags.exitCode && row.verdict !== 'allow') process.exitCode = 1;
  }
}

async function testsOf(checkout = '.'): Promise<{ command: string; folder: string }> {
  const tests = await testsAt(checkout);
  if (!tests) throw new Refusal('No test command is known here. Give one after --, or as "test" in culprit.json.');
  tell(`Running ${safeText(tests.command)}`);
  return tests;
}

export async function done(
  words: string[],
  flags: Flags & { task?: string; base?: string; tests: boolean; timeout: number },
): Promise<void> {
  const here = await loopOf(flags);
  const own = words.length > 0 ? undefined : await testsOf(flags.checkout);
  const command = own?.command ?? commandLine(words);
  const loop = own ? await loopOf({ ...flags, checkout: own.folder }) : here;
  // The command has a process group of its own, which a Ctrl-C doesn't reach.
  const stop = new AbortController();
  const interrupt = (): void => {
    process.exitCode = 1;
    stop.abort();
  };
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, interrupt);
  setTimeout(
    () => {
      tell(`The time limit of ${flags.timeout} s has passed.`);
      stop.abort();
    },
    Math.min(MAX_TIMER_MS, flags.timeout * 1000),
  ).unref();
  let end = '';
  const lastLines = (): string[] => safeText(end).trimEnd().split('\n').slice(-SHOWN_LINES);
  const onOutput = (text: string): void => {
    end = (end + text).slice(-8000);
    if (process.stderr.isTTY) showStatus(dim(truncate(lastLines().at(-1) ?? '', WIDTH - 1)));
  };
  const { task, base, tests: expectsTests } = flags;
  const judgement = await loop.done(command, { task, base, expectsTests, onOutput, signal: stop.signal });
  showStatus('');
  if (flags.exitCode && !judgement.done) process.exitCode = 1;
  if (flags.json) return printJson([judgement]);
  if (!judgement.done && judgement.reason !== 'weakened' && end.trim()) tell(lastLines().map(dim).join('\n'));
  await printLines(hang(`${bold(judgement.done ? green('DONE') : red('NOT DONE'))} `, judgement.why));
  if (judgement.reason === 'unrecognised')
    tell('For a build, a linter or a runner that prints no count, add --no-tests.');
}
