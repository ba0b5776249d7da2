import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { describe, expect, it } from 'vitest';
import { Project } from '../support/cli.ts';
import { cuttable } from '../support/cuttable.ts';
import { GitHubServer } from '../support/github-server.ts';
import { brokenProject } from '../support/incident.ts';
import { call, claudeReply, withModels } from '../support/model-server.ts';
import { emptyServers, POSTGRES } from '../support/servers.ts';
import { ago, eventually, projectAt, running } from '../support/service.ts';

const ERROR = 'TypeError: taxRate is not a function';
const COUNTS = `SELECT count() AS jobs, (SELECT sum(failures) FROM failure_rates) AS failures,
  (SELECT countIf(text = '${ERROR}') FROM log_lines) AS errors FROM jobs`;
const matrix = (repo, size) =>
  repo.run({ jobs: Array.from({ length: size }, (_, at) => ({ name: `test (${at})`, output: ERROR })) }).jobs;

async function cluster() {
  const setting = await projectAt(GitHubServer);
  Object.assign(setting.project.env, await emptyServers());
  // Each has a data folder of its own, as it would on another machine.
  const startWorker = () => running(setting.project, ['worker'], new Project().env);
  return { ...setting, startWorker };
}

it('refuses a server that is down, or that holds another history', async () => {
  const project = new Project();
  await project.triage([{ output: ERROR }]);
  const { CULPRIT_CLICKHOUSE_URL } = await emptyServers();
  expect((await project.run(['issues'], { env: { CULPRIT_CLICKHOUSE_URL } })).stderr).toContain('different histories');
  const server = await running(new Project());
  server.child.kill();
  await server.done;
  for (const [variable, scheme] of Object.entries({
    CULPRIT_POSTGRES_URL: 'postgres',
    CULPRIT_CLICKHOUSE_URL: 'http',
  })) {
    const { status, stderr } = await project.run(['issues'], {
      env: { [variable]: server.url.replace('http://', `${scheme}://me:hunter2@`) },
    });
    expect([status, stderr.includes(variable), stderr.includes('hunter2')]).toEqual([1, true, false]);
  }
  expect((await project.run(['worker'])).stderr).toContain('needs both');
  expect(await project.json('issues')).toHaveLength(1);
});

describe.runIf(POSTGRES)('on servers', () => {
  it('jobs that fail at once on three workers get one issue and one investigation', async () => {
    const { project, fake, repo, startWorker } = await cluster();
    repo.run({ time: ago(1), jobs: [{}] });
    const jobs = matrix(repo, 30);
    const claim = { cause: 'taxRate became a number', blame: 'unknown', suspects: [], fix: 'Export a function' };
    const requestsOf = await withModels(project, {
      router: (body) => claudeReply(body, () => 'frontier'),
      async planner(body) {
        await eventually(async () => expect(await server.get('/api/issues')).toMatchObject([{ jobs: 30 }]));
        const [{ job }] = (await server.get('/api/issues/1')).symptoms;
        return call(body, 'submit_finding', { ...claim, evidence: [{ job, n: 5, text: ERROR }] });
      },
    });
    const [server, ...workers] = await Promise.all([
      running(project, ['serve', '--no-work']),
      ...[1, 2, 3].map(startWorker),
    ]);
    for (const job of jobs) await server.deliver(fake, job);
    await server.idle();
    expect(await server.get('/api/issues/1')).toMatchObject({ issue: { jobs: 30 }, finding: { standing: 'verified' } });
    expect(requestsOf('planner')).toHaveLength(1);
    expect(await project.json('sql', COUNTS)).toEqual([{ jobs: 31, failures: 30, errors: 30 }]);
    for (const { child } of workers) child.kill();
    await Promise.all(workers.map(({ done }) => done));
    expect(await project.json('costs')).toContainEqual(expect.objectContaining({ role: 'planner', calls: 1 }));

    // The day's spending is known to a machine that did none of it.
    const { usd } = (await project.json('costs')).find(({ role }) => role === 'planner');
    const client = new pg.Client(project.env.CULPRIT_POSTGRES_URL);
    await client.connect();
    const { rows } = await client.query('SELECT usd FROM culprit.spending');
    await client.query('UPDATE culprit.spending SET usd = 10').finally(() => client.end());
    expect(rows[0].usd).toBeGreaterThanOrEqual(usd);
    expect((await project.run(['investigate', 1, '--json'], { env: new Project().env })).stdout).toContain("day's cap");
    expect(requestsOf('planner')).toHaveLength(1);
  });

  it('killed workers lose and double nothing', async () => {
    const { project, fake, repo, startWorker } = await cluster();
    const server = await running(project, ['serve', '--no-work']);
    for (const delay of [0, 40, 90, 200]) {
      const { child } = await startWorker();
      const downloads = fake.downloads.length;
      await Promise.all(matrix(repo, 10).map((job) => server.deliver(fake, job)));
      await eventually(() => expect(fake.downloads.length).toBeGreaterThan(downloads));
      // Each is killed at another point of its work.
      await sleep(delay);
      child.kill('SIGKILL');
    }
    await startWorker();
    await server.idle();
    expect(await project.json('sql', COUNTS)).toEqual([{ jobs: 40, failures: 40, errors: 40 }]);
    const { verdicts } = await server.get('/api/issues/1');
    expect([verdicts.length, verdicts.filter(({ verdict }) => verdict === 'new').length]).toEqual([40, 1]);
  });

  it.each(['POSTGRES', 'CLICKHOUSE'])('an outage of %s alone is named, and only delays work', async (engine) => {
    const { project, fake, repo } = await projectAt(GitHubServer);
    const variable = `CULPRIT_${engine}_URL`;
    const line = await cuttable((await emptyServers())[variable]);
    const server = await running(project, ['serve'], { [variable]: line.url });
    const [job] = matrix(repo, 1);
    line.cut(true);
    expect(await server.get('/healthz')).toMatchObject({ ok: false, [engine.toLowerCase()]: false });
    expect((await server.send('/metrics')).status).toBe(200);
    const refused = await (engine === 'POSTGRES' ? server.send('/api/issues') : server.send('/api/jobs/1'));
    expect([refused.status, refused.text]).toEqual([503, expect.stringContaining(variable)]);
    await server.deliver(fake, job);
    line.cut(false);
    if (engine === 'POSTGRES') await server.deliver(fake, job);
    await eventually(async () => expect(await server.get('/api/issues')).toMatchObject([{ jobs: 1 }]));
  });

  it('a moved data folder is the same, and goes on', async () => {
    const { project } = await brokenProject();
    await project.triage([{ id: 'x', output: 'Error: no page named intro' }]);
    await project.json('issues', 'merge', 3, 1);
    const all = async () => [
      await project.json('issues'),
      await project.json('issues', 'show', 1),
      ...(await Promise.all(
        ['log_lines', 'jobs', 'tests'].map((table) => project.json('sql', `SELECT * FROM ${table} ORDER BY ALL`)),
      )),
      await project.json('sql', 'SELECT sum(runs) FROM failure_rates'),
    ];
    const [before, servers] = [await all(), await emptyServers()];
    expect((await project.run(['move', '--json'], { env: servers })).rows).toMatchObject([{ jobs: 7 }]);
    expect((await project.run(['move'], { env: servers })).stderr).toContain('already hold jobs');
    expect(await all()).toEqual(before);
    Object.assign(project.env, servers, new Project().env);
    expect(await all()).toEqual(before);
    const next = await project.triage([
      { id: 'y', output: 'Error: no page named intro' },
      { id: 'z', output: 'Error: fresh' },
    ]);
    expect([next.y.issues, next.z.issues]).toEqual([[3], [4]]);
  });
});
