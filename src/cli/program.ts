import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { ALL_LOGS, CHECKOUT, COMMENT, each, issueNumber, positiveInteger, RERUN, refuseStrayWord } from './flags.ts';
import { addLoopCommands } from './loop-commands.ts';
import { addServiceCommands } from './service-commands.ts';

/** Each command's code is loaded only when it runs, so that `explain` never pays for a database. */
const load = {
  explain: () => import('./commands/explain.ts'),
  triage: () => import('./commands/triage.ts'),
  issues: () => import('./commands/issues.ts'),
  corrections: () => import('./commands/corrections.ts'),
  log: () => import('./commands/log.ts'),
  investigate: () => import('./commands/investigate.ts'),
  fix: () => import('./commands/fix.ts'),
  mcp: () => import('./commands/mcp.ts'),
  sql: () => import('./commands/sql.ts'),
  decide: () => import('./commands/decide.ts'),
  review: () => import('./commands/review.ts'),
  doctor: () => import('./commands/doctor.ts'),
  reports: () => import('./commands/reports.ts'),
};

const DEFAULT_BUDGET = 4000;

function addIssueCommands(program: Command): void {
  const issues = program.command('issues').description('list issues, or show and correct one');
  issues
    .command('list', { isDefault: true })
    .description('list open issues (the default)')
    .option('--all', 'include resolved issues and those of a single pull request')
    .option('--repo <name>', 'only this repository')
    .allowExcessArguments()
    .hook('preAction', refuseStrayWord)
    .action(async (_, command) => (await load.issues()).list(command.optsWithGlobals()));
  issues
    .command('show')
    .description("an issue's finding, symptoms and jobs")
    .argument('<issue>', 'its number', issueNumber)
    .action(async (id, _, command) => (await load.issues()).show(id, command.optsWithGlobals()));
  issues
    .command('merge')
    .description('make issues one, for later jobs too')
    .argument('<issue>', 'the issue that stays', issueNumber)
    .argument('<others...>', 'the issues that join it', each(issueNumber))
    .action(async (id, others, _, command) =>
      (await load.corrections()).merge([id, ...others], command.optsWithGlobals()),
    );
  issues
    .command('split')
    .description('move jobs or symptoms to a new issue, for later jobs too')
    .argument('<issue>', 'its number', issueNumber)
    .argument('[jobs...]', 'the jobs that have another cause')
    .option('--symptom <id>', 'a symptom that has another cause, as "issues show" lists it', each(String))
    .action(async (id, jobs, { symptom }, command: Command) => {
      if (jobs.length > 0 === Boolean(symptom)) command.error('error: name either the jobs to move, or --symptom');
      await (await load.corrections()).split(id, { jobs, symptoms: symptom ?? [] }, command.optsWithGlobals());
    });
  issues
    .command('resolve')
    .description('mark an issue as fixed; if it comes back, that is a regression')
    .argument('<issue>', 'its number', issueNumber)
    .option('--commit <commit>', 'the commit that fixed it')
    .option(...CHECKOUT)
    .action(async (id, _, command) => (await load.corrections()).resolve(id, command.optsWithGlobals()));
}

function addDecisionCommands(program: Command): void {
  const QUESTION = ['--question <file>', 'the question, as JSON'] as const;
  program
    .command('decide')
    .description('answer a question for each {"state"} line of standard input')
    .requiredOption(...QUESTION)
    .option('--shadow', 'compare with the "answer" that each line brings')
    .option('--timeout <ms>', 'the time allowed for each line', positiveInteger)
    .action(async (_, command) => (await load.decide()).decide(command.optsWithGlobals()));
  program
    .command('teach')
    .description('train the local tier on {"state", "answer"} lines of standard input')
    .requiredOption(...QUESTION)
    .action(async (_, command) => (await load.decide()).teach(command.optsWithGlobals()));
  program
    .command('calibrate')
    .description('fit thresholds from the decision log, and report on shadow mode')
    .action(async (_, command) => (await load.reports()).calibrate(command.optsWithGlobals()));
  program
    .command('review')
    .description('answer what waits for a person')
    .argument('[id]', 'one decision')
    .argument('[answer]', 'its answer')
    .option('--checks', 'check a random sample of settled answers instead')
    .action(async (id, answer, _, command: Command) => {
      if (id !== undefined && answer === undefined) command.error("error: missing required argument 'answer'");
      await (await load.review()).run(id === undefined ? undefined : { id, answer }, command.optsWithGlobals());
    });
  program
    .command('costs')
    .description('tokens and spending by model, role and tier')
    .option('--days <n>', 'only the last so many days', positiveInteger)
    .action(async (_, command) => (await load.reports()).costs(command.optsWithGlobals()));
}

export function buildProgram(): Command {
  const program = new Command('culprit')
    .description('Tells you why CI failed. With no command, inside a checkout, it says why your branch is red.')
    .version(manifest.version)
    .option('--json', 'print JSON lines')
    .option('--data <dir>', 'the data folder (default: CULPRIT_DATA, or "culprit" in your data folder)')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('(--help shows how to call it)')
    .exitOverride();
  program
    .command('explain')
    .description('the lines that explain a failure; opens no database')
    .argument('<log...>', 'logs, or - for standard input')
    .option('--budget <chars>', 'characters to show for each log', positiveInteger, DEFAULT_BUDGET)
    .option('--passing <log>', 'a passing run, whose lines are left out', each(String))
    .action(async (logs, _, command) => (await load.explain()).run(logs, command.optsWithGlobals()));
  program
    .command('triage')
    .description('store jobs, and tell the new failures from the repeats')
    .argument(
      '[source...]',
      "github:owner/repo, gitlab:group/project, a run's or pull request's URL, logs, folders, archives, JUnit reports, manifests, events:FILE, events:- to follow a stream, or - for standard input (default: this checkout's remote)",
    )
    .option(...CHECKOUT)
    .option('--repo <name>', 'the repository of jobs outside a manifest, or the stream of events')
    .option('--default-branch <name>', 'the branch that changes are merged into')
    .option('--since <when>', 'how far back to read a provider, such as 12h, 30d or a date (default: 7d)')
    .option('--branch <name>', "only this branch's runs")
    .option('--workflow <name>', "only this workflow's runs")
    .option(...ALL_LOGS)
    .option(...COMMENT)
    .option(...RERUN)
    .option('--summary', "write the answer to the GitHub job's step summary")
    .action(async (sources, _, command) => (await load.triage()).run(sources, command.optsWithGlobals()));
  addIssueCommands(program);
  program
    .command('investigate')
    .description('when an issue began, and which commit probably did it')
    .argument('<issue>', 'its number', issueNumber)
    .option(...CHECKOUT)
    .action(async (id, _, command) => (await load.investigate()).run(id, command.optsWithGlobals()));
  program
    .command('fix')
    .description('reproduce an issue in a sandbox, and leave a tested fix on a new branch')
    .argument('<issue>', 'its number', issueNumber)
    .option(...CHECKOUT)
    .option('--test <command>', "the command that fails (default: the job's step)")
    .option('--setup <command>', "installs the dependencies (default: culprit.json's, or the job's step)")
    .option('--pr', 'push the branch, and open a draft pull or merge request')
    .action(async (id, _, command) => (await load.fix()).run(id, command.optsWithGlobals()));
  program
    .command('log')
    .description("a job's stored log")
    .argument('<job>', 'its id')
    .option('--repo <name>', 'its repository, if the id is not unique')
    .option('--from <n>', 'the first line to show', positiveInteger)
    .option('--to <n>', 'the last line to show', positiveInteger)
    .action(async (id, _, command) => (await load.log()).run(id, command.optsWithGlobals()));
  program
    .command('sql')
    .description('query the stored lines, jobs and tests')
    .argument('<query>', 'one ClickHouse statement that only reads')
    .action(async (query, _, command) => (await load.sql()).run(query, command.optsWithGlobals()));
  addDecisionCommands(program);
  addLoopCommands(program);
  program
    .command('mcp')
    .description('give a coding agent the tools to investigate, over standard input and output')
    .option(...CHECKOUT)
    .action(async (_, command) => (await load.mcp()).run(command.optsWithGlobals()));
  addServiceCommands(program);
  program
    .command('doctor')
    .description('check the configuration, stores, models and tokens, and say what to fix; spends nothing')
    .argument('[repo...]', 'repositories to try the token on, such as github:owner/repo')
    .action(async (repos, _, command) => (await load.doctor()).run(repos, command.optsWithGlobals()));
  program
    .command('example')
    .description("triage two weeks of a made-up project's CI")
    .argument('[dir]', 'where to put its logs, checkout and data', 'culprit-example')
    .action(async (folder, _, command) => (await load.triage()).runExample(folder, command.optsWithGlobals()));
  return program;
}
