import { parseAddress } from '../../sources/providers/address.ts';
import { connect } from '../../sources/providers/connect.ts';
import { configuredUrl, SERVER_VARIABLES, tokenIn } from '../../sources/providers/hosts.ts';
import type { Provider, Run } from '../../sources/providers/provider.ts';
import { checked, ok, problem, type Report, type Result, warning } from './report.ts';

const RECENT_DAYS = 7;
const CREDENTIALS = ['GITHUB_TOKEN', 'GH_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITHUB_APP_ID', 'GITLAB_TOKEN'];

function checkTokens(env: NodeJS.ProcessEnv): Result {
  for (const name of Object.values(SERVER_VARIABLES).flat()) configuredUrl(env, [name]);
  const given = CREDENTIALS.filter((name) => tokenIn(env, [name]));
  const found = given.length > 0 ? `${given.join(', ')}: set, and not tried.` : 'None is set.';
  return ok(`${found} To try a repository, run "culprit doctor github:owner/repo".`);
}

async function recentRun(provider: Provider): Promise<Run | undefined> {
  for await (const page of provider.runs({ since: Date.now() - RECENT_DAYS * 86_400_000 })) {
    const run = page.find(({ outcome }) => outcome === 'passed' || outcome === 'failed');
    if (run) return run;
  }
  return undefined;
}

/** Reads what `triage` would, of one job. Each step takes a permission of its own. */
async function checkRepository(source: string): Promise<Result> {
  const address = parseAddress(source);
  if (!address) return problem(`"${source}" is no repository. Write it as github:owner/repo or gitlab:group/project.`);
  const provider = await connect(address, { reserve: 0, patienceMs: 0 });
  const run = await recentRun(provider);
  const job = run && (await provider.jobsOf(run)).find(({ status }) => status !== 'cancelled');
  const [log] = job ? (await provider.open(job)).log : [];
  if (!run || !log)
    return warning(`${provider.repo}: runs can be listed, but there is no log of the last ${RECENT_DAYS} days to try.`);
  for await (const _ of log.bytes) break;
  try {
    await provider.pullRequestFrom(provider.defaultBranch);
    await provider.commits.describe(run.commit);
  } catch (error) {
    return warning(`${provider.repo}: runs and logs can be read. ${(error as Error).message}`);
  }
  return ok(`${provider.repo}: runs, logs, requests and commits can be read. Writing was not tried.`);
}

/** A token in the environment names no repository, so with none given, nothing is sent. */
export async function* checkProviders(sources: string[]): AsyncGenerator<Report> {
  if (sources.length === 0) yield checked('tokens', () => checkTokens(process.env));
  for (const source of sources) yield checked('repository', () => checkRepository(source));
}
