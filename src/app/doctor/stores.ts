import { constants, existsSync } from 'node:fs';
import { access, stat, statfs } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { checkFormat } from '../../store/format.ts';
import { type Census, censusOf, usedEngines } from '../../store/health.ts';
import { openStore, type Servers } from '../../store/store.ts';
import { InUse } from '../../store/store-error.ts';
import { loadConfig, loadServers } from '../config.ts';
import { checked, ok, problem, type Report, type Result, warning } from './report.ts';

const LOW_SPACE_BYTES = 2 ** 29;
const LOCK_WAIT_MS = 2000;

const nearestTo = (path: string): string => (existsSync(path) ? path : nearestTo(dirname(path)));

async function checkFolder(folder: string): Promise<Result> {
  await checkFormat(folder);
  const nearest = nearestTo(folder);
  const isWritable = await access(nearest, constants.R_OK | constants.W_OK).then(
    async () => (await stat(nearest)).isDirectory(),
    () => false,
  );
  if (!isWritable) return problem(`${nearest} is no folder that you may write to. Name another with --data.`);
  const { bavail, bsize } = await statfs(nearest);
  const found = `${folder}${nearest === folder ? '' : ' (not made yet)'} has ${((bavail * bsize) / 2 ** 30).toFixed(1)} GiB free.`;
  return bavail * bsize < LOW_SPACE_BYTES ? warning(`${found} Free some, or set CULPRIT_RETENTION_DAYS.`) : ok(found);
}

function judged({ stored, unjudged, jobs, jobsInViews, lines, expectedLines }: Census): Result {
  const gaps = [
    stored !== jobs && `Postgres has ${stored} jobs and ClickHouse ${jobs}.`,
    jobsInViews !== jobs && `The views count ${jobsInViews} of ${jobs} jobs.`,
    lines !== expectedLines && `There are ${lines} lines of ${expectedLines}.`,
  ].filter(Boolean);
  if (gaps.length > 0) return problem(`${gaps.join(' ')} Restore both engines from one backup.`);
  const found = `Both engines agree on ${jobs} jobs and ${lines} lines.`;
  return unjudged > 0
    ? warning(`${found} ${unjudged} await a verdict, which "culprit triage" or "serve" gives.`)
    : ok(found);
}

async function census(folder: string, servers: Servers): Promise<Census> {
  const store = await openStore(folder, { servers, holder: 'culprit doctor', timeoutMs: LOCK_WAIT_MS });
  return censusOf(store).finally(store.close);
}

/** An empty store is left empty. Its embedded engines are tried in `scratch`. */
async function checkEngines(folder: string, scratch: string): Promise<Result> {
  const servers = loadServers();
  const asked = await Promise.allSettled(usedEngines(folder, servers));
  const faults = asked.flatMap((each) => (each.status === 'rejected' ? [each.reason.message] : []));
  if (faults.length > 0) return problem(faults.join('\n'));
  if (asked.some((each) => each.status === 'fulfilled' && each.value))
    return census(folder, servers).then(judged, (error) =>
      error instanceof InUse ? warning(`They were not checked. ${error.message}`) : Promise.reject(error),
    );
  if (!servers.postgres || !servers.clickhouse) await census(join(scratch, 'data'), {});
  return ok('Both engines work, and are empty.');
}

export async function* checkStores(flags: { data?: string | undefined }, scratch: string): AsyncGenerator<Report> {
  const folder = await checked('data folder', () => checkFolder(loadConfig(flags).dataFolder));
  yield folder;
  if (folder.status !== 'problem') yield checked('stores', () => checkEngines(loadConfig(flags).dataFolder, scratch));
}
