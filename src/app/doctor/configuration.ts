import { existsSync } from 'node:fs';
import { loadAnswering, loadRetention, loadSweepSeconds, urlIn } from '../config.ts';
import { configPath } from '../config-path.ts';
import { setupAt } from '../loop/open.ts';
import { loadSettings } from '../settings.ts';
import { checked, ok, problem, type Report, type Result, warning } from './report.ts';

export const VARIABLES = `CACHE CLICKHOUSE_CLUSTER CLICKHOUSE_URL COMMENT CONFIG DATA DEBUG EMBEDDING_MODEL LOCK_TIMEOUT
  MODELS POSTGRES_URL PUBLIC_URL RERUN RETENTION_DAYS SLACK_URL SWEEP_SECONDS TOKEN URL WEBHOOK_SECRET`
  .split(/\s+/)
  .map((name) => `CULPRIT_${name}`);

function checkPublicUrl(env: NodeJS.ProcessEnv): void {
  if (urlIn(env, 'CULPRIT_PUBLIC_URL') && !env.CULPRIT_TOKEN?.trim())
    throw new Error('CULPRIT_PUBLIC_URL lets others reach your logs. Set CULPRIT_TOKEN to a long random secret.');
}

function checkVariables(env: NodeJS.ProcessEnv): Result {
  const readers = [
    loadRetention,
    loadSweepSeconds,
    checkPublicUrl,
    () => loadAnswering({}),
    () => urlIn(env, 'CULPRIT_URL'),
  ];
  const faults = readers.flatMap((read) => {
    try {
      read(env);
      return [];
    } catch (error) {
      return [(error as Error).message];
    }
  });
  const given = Object.keys(env)
    .filter((name) => name.startsWith('CULPRIT_'))
    .sort();
  const unknown = given.filter((name) => !VARIABLES.includes(name));
  const doubts = unknown.map((name) => `Nothing reads ${name}. Check its spelling.`);
  if (env.CULPRIT_CLICKHOUSE_CLUSTER && !env.CULPRIT_CLICKHOUSE_URL)
    doubts.push('CULPRIT_CLICKHOUSE_CLUSTER does nothing until you set CULPRIT_CLICKHOUSE_URL.');
  if (faults.length > 0) return problem([...faults, ...doubts].join('\n'));
  return doubts.length > 0 ? warning(doubts.join('\n')) : ok(given.join(', ') || 'None is set.');
}

async function checkFiles(): Promise<Result> {
  await loadSettings();
  const { ignored } = await setupAt('.');
  if (ignored.length > 0)
    return warning(
      `culprit.json can't set ${ignored.join(', ')}. It takes only "test", "setup" and "commands" that tighten; the rest belongs in ${configPath()}.`,
    );
  return ok(existsSync(configPath()) ? configPath() : `There is no ${configPath()}, so the defaults hold.`);
}

export async function* checkConfiguration(): AsyncGenerator<Report> {
  yield checked('variables', () => checkVariables(process.env));
  yield checked('configuration', checkFiles);
}
