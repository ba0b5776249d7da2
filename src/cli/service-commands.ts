import type { Command } from 'commander';
import { ALL_LOGS, CHECKOUT, COMMENT, each, port, RERUN, refuseStrayWord } from './flags.ts';

const DEFAULT_PORT = 7357;
const HOST = [
  '--host <address>',
  'the address to listen on; any but loopback needs CULPRIT_TOKEN',
  '127.0.0.1',
] as const;

const load = {
  serve: () => import('./commands/serve.ts'),
  queue: () => import('./commands/queue.ts'),
  upload: () => import('./commands/upload.ts'),
  move: () => import('./commands/move.ts'),
};

function addUpload(program: Command): void {
  program
    .command('upload')
    .description('send one job of any CI to a Culprit server, and show its verdict')
    .argument('[log]', 'its log, or - for standard input')
    .option('--url <url>', 'the server (default: CULPRIT_URL)')
    .option('--junit <file...>', 'its JUnit reports', each(String))
    .option('--status <status>', "passed, failed, cancelled, or the command's exit code (default: failed)")
    .option('--repo <name>', "its repository (default, as for the rest: from the CI's variables or the checkout)")
    .option('--job <name>', 'its name')
    .option('--id <id>', 'the id of this attempt')
    .option('--workflow <name>', 'its workflow or pipeline')
    .option('--run <id>', 'shared by the jobs of one run')
    .option('--commit <hash>', 'the commit that it tested')
    .option('--branch <name>', 'its branch')
    .option('--pull-request <n>', 'its pull request')
    .option('--time <time>', 'when it started')
    .action(async (log, _, command) => (await load.upload()).run(log, command.optsWithGlobals()));
}

export function addServiceCommands(program: Command): void {
  program
    .command('serve')
    .description('serve the web pages, the API and MCP, and take webhooks and uploads')
    .argument('[repo...]', 'repositories to keep up with, besides those that send webhooks')
    .option('--port <n>', 'the port, or 0 for any free one', port, DEFAULT_PORT)
    .option(...HOST)
    .option('--public-url <url>', 'its address behind a proxy or tunnel (default: CULPRIT_PUBLIC_URL)')
    .option('--fix', 'let whoever has the token start a fix, which runs commands on this machine')
    .option('--no-work', 'leave the queue to "culprit worker"')
    .option(...ALL_LOGS)
    .option(...COMMENT)
    .option(...RERUN)
    .option(...CHECKOUT)
    .action(async (repos, _, command) => (await load.serve()).serve(repos, command.optsWithGlobals()));
  program
    .command('worker')
    .description("share the server's work; needs Postgres and ClickHouse servers")
    .option('--port <n>', 'serve /healthz and /metrics on this port', port)
    .option(...HOST)
    .option(...ALL_LOGS)
    .option(...COMMENT)
    .option(...RERUN)
    .option(...CHECKOUT)
    .action(async (_, command) => (await load.serve()).worker(command.optsWithGlobals()));
  const queue = program.command('queue').description("the server's waiting work and its dead letters");
  for (const [name, description] of [
    ['list', 'show them (the default)'],
    ['retry', 'put the dead letters back in the queue'],
    ['clear', 'drop the dead letters'],
  ] as const) {
    queue
      .command(name, { isDefault: name === 'list' })
      .description(description)
      .allowExcessArguments(name === 'list')
      .hook('preAction', refuseStrayWord)
      .action(async (_, command) => (await load.queue())[name](command.optsWithGlobals()));
  }
  addUpload(program);
  program
    .command('move')
    .description('copy the data folder onto the servers in CULPRIT_POSTGRES_URL and CULPRIT_CLICKHOUSE_URL')
    .action(async (_, command) => (await load.move()).run(command.optsWithGlobals()));
}
