import { Argument, type Command } from 'commander';
import { AGENTS } from '../loop/hooks/protocol.ts';
import { positiveInteger } from './flags.ts';

const load = {
  loop: () => import('./commands/loop.ts'),
  hooks: () => import('./commands/hooks.ts'),
  audit: () => import('./commands/audit.ts'),
};

const CHECKOUT = ['--checkout <dir>', 'the folder in which the agent works (default: the current one)'] as const;
const FLAGS_HINT = '(put a command with flags of its own after --; --help shows the rest)';
const SHADOW = ['--shadow', 'only log what the hook would do'] as const;
const PROJECT = ['--project', 'for this project alone, in place of your own settings'] as const;

/** Several words are one program's arguments. An operator among them would pass as text, and hide what follows it. */
function refuseOperators(words: string[], command: Command): void {
  const isOperator = (word: string, at: number): boolean =>
    /^(?:&&?|\|[|&]?|[\d&]?>>?(?:&\d)?|<)$/.test(word) ||
    (/^\S*;$/.test(word) && at < words.length - 1 && !words.some((each) => /^-(?:exec|ok)/.test(each)));
  const operator = words.length > 1 && words.find(isOperator);
  if (operator)
    command.error(
      `error: for "${operator}" to be read as the shell reads it, put the whole command in one pair of quotes`,
    );
}

function addHookCommands(program: Command): void {
  const hook = program.command('hook').description('give Claude Code or Codex these decisions');
  hook
    .command('install')
    .description("add the hooks to an agent's settings")
    .addArgument(new Argument('<agent>').choices(AGENTS))
    .option(...SHADOW)
    .option(...PROJECT)
    .action(async (agent, _, command) => (await load.hooks()).install(agent, command.optsWithGlobals()));
  hook
    .command('remove')
    .description('take them out again')
    .addArgument(new Argument('[agent]', 'by default, both').choices(AGENTS))
    .option(...PROJECT)
    .action(async (agent, _, command) =>
      (await load.hooks()).remove(agent ? [agent] : AGENTS, command.optsWithGlobals()),
    );
  hook
    .command('log')
    .description('what the hooks did, or would have done in shadow mode')
    .option('--last <n>', 'how many to show', positiveInteger, 20)
    .action(async (_, command) => (await load.hooks()).log(command.optsWithGlobals()));
  for (const agent of AGENTS) {
    hook
      .command(agent)
      .description(`answer one of ${agent}'s events on standard input`)
      .option(...SHADOW)
      .action(async (_, command) => (await load.hooks()).answer(agent, command.optsWithGlobals()));
  }
}

/** The decisions of a coding agent. None of these opens a database. */
export function addLoopCommands(program: Command): void {
  program
    .command('files')
    .description('the files that a task is probably about')
    .argument('[task...]', 'the task (default: standard input)')
    .option(...CHECKOUT)
    .option('--top <n>', 'how many to show', positiveInteger, 5)
    .action(async (task, _, command) => (await load.loop()).files(task.join(' '), command.optsWithGlobals()));
  program
    .command('check')
    .description('whether a shell command is safe to run; it is never run')
    .argument('[command...]', 'the command, in quotes or after --')
    .showHelpAfterError(FLAGS_HINT)
    .option('--batch', 'check each {"command"} line of standard input')
    .option('--exit-code', 'exit with 1 unless it is allowed')
    .option(...CHECKOUT)
    .action(async (words, { batch }, command: Command) => {
      if (words.length > 0 === Boolean(batch)) command.error('error: give either a command, or --batch');
      refuseOperators(words, command);
      await (await load.loop()).check(words, command.optsWithGlobals());
    });
  program
    .command('done')
    .description('run the tests now, and say whether they show that the work is done')
    .argument('[command...]', "the command, after -- (default: the project's tests)")
    .showHelpAfterError(FLAGS_HINT)
    .option('--task <text>', 'what was asked for')
    .option('--base <commit>', 'no test may have been removed or skipped since this (default: HEAD)')
    .option('--no-tests', 'it is a build or a linter, so only its exit status counts')
    .option('--timeout <seconds>', 'when to stop it', positiveInteger, 1800)
    .option('--exit-code', 'exit with 1 unless it is done')
    .option(...CHECKOUT)
    .action(async (words, _, command) => {
      refuseOperators(words, command);
      await (await load.loop()).done(words, command.optsWithGlobals());
    });
  addHookCommands(program);
  program
    .command('audit')
    .description("where a coding agent's money went, and what would save most")
    .argument('[path...]', 'transcripts of Claude Code or Codex, or folders of them (default: your own)')
    .action(async (paths, _, command) => (await load.audit()).run(paths, command.optsWithGlobals()));
}
