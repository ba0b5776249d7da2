import { execSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { CLI, Project, start } from '../support/cli.ts';
import { CONTENTS } from '../support/contents.mjs';
import { fixture, writeFiles } from '../support/files.ts';
import { githubLog } from '../support/logs.ts';
import { emptyServers } from '../support/servers.ts';

const HOSTILE = "Error: '); DROP TABLE jobs; -- {id:String} \\ $1";
const WAIT = { timeout: 60_000, interval: 2 };

describe.each(['embedded', 'servers'])('what is stored, %s', (engines) => {
  const project = new Project();
  let first;
  let manifest;

  beforeAll(async () => {
    if (engines === 'servers') Object.assign(project.env, await emptyServers());
    writeFiles(project.folder, { 'unit.xml': fixture('tools/vitest.a1.xml') });
    manifest = project.manifest([
      { id: "it's", output: `${HOSTILE}\nAPI_TOKEN=hunter2hunter2` },
      { id: 'late', status: 'failed', log: 'arrives-late.log' },
      { id: 'bad-row', time: 'yesterday' },
      { id: 'unit', status: 'failed', junit: ['unit.xml'] },
    ]);
    first = await project.run(['triage', manifest, '--json']);
  });

  it('is all that could be read, with a message for the rest', () => {
    expect(first.status).toBe(1);
    expect(first.rows.map(({ id }) => id)).toEqual(["it's", 'late', 'unit']);
    expect(first.stderr).toContain(`${manifest}:2: arrives-late.log: no such file`);
    expect(first.stderr).toContain(`${manifest}:3: "time" "yesterday" is not a time`);
  });

  it('reads back as text, redacted, with its steps and times', async () => {
    expect(await project.json('log', "it's", '--from', 5, '--to', 6)).toEqual([
      { n: 5, time: '2026-03-02T01:00:00.040Z', step: 'Run make test', kind: 'output', text: HOSTILE },
      expect.objectContaining({ n: 6, text: 'API_TOKEN=[REDACTED]' }),
    ]);
  });

  it('fills the tests table and the views', async () => {
    const query = `SELECT (SELECT count() FROM tests WHERE status = 'failed') AS tests,
      (SELECT sum(failures) FROM failure_rates) AS failures, (SELECT sum(runs) FROM job_timings) AS timed,
      (SELECT sum(runs) FROM step_timings WHERE step = 'Run make test') AS steps`;
    expect(await project.json('sql', query)).toEqual([{ tests: 1, failures: 3, timed: 2, steps: 2 }]);
  });

  it.each(['DROP TABLE jobs', 'SELECT 1; TRUNCATE TABLE jobs', 'SELEC 1', "SELECT 1 INTO OUTFILE 'out.txt'"])(
    'is safe from "%s"',
    async (query) => {
      expect(await project.run(['sql', query])).toMatchObject({ status: 1, stdout: '' });
      expect(await project.json('sql', 'SELECT count() AS n FROM jobs')).toEqual([{ n: 3 }]);
    },
  );

  it('takes in a log that arrives late, without doubling its job', async () => {
    writeFiles(project.folder, { 'arrives-late.log': githubLog(HOSTILE) });
    const { rows } = await project.run(['triage', manifest, '--json']);
    expect(rows[1]).toMatchObject({ id: 'late', verdict: 'repeat', sameAs: "it's" });
    expect(await project.json('sql', 'SELECT sum(runs) AS n FROM failure_rates')).toEqual([{ n: 3 }]);
    expect(await project.json('issues')).toHaveLength(2);
  });

  it('can be merged, split and resolved', async () => {
    expect(await project.json('issues', 'merge', 1, 3)).toMatchObject([{ id: 1, jobs: 3 }]);
    expect(await project.json('issues', 'split', 1, 'unit')).toMatchObject([{ jobs: 1 }, { id: 1, jobs: 2 }]);
    await project.json('issues', 'resolve', 1);
    expect((await project.triage([{ id: 'back', output: HOSTILE }])).back).toMatchObject({ verdict: 'regression' });
  });

  it('takes more long ids than a server allows in one parameter', async () => {
    const jobs = Array.from({ length: 400 }, (_, at) => `${at}${"é'".repeat(200)}`).map((id, at) => ({
      id,
      repo: 'acme/long',
      job: 'test',
      status: 'failed',
      time: 1_772_000_000 + at,
      log: 'arrives-late.log',
    }));
    writeFiles(project.folder, { 'long.jsonl': jobs.map((job) => JSON.stringify(job)).join('\n') });
    const verdicts = await project.json('triage', 'long.jsonl');
    expect(verdicts.filter(({ sameAs }) => sameAs === jobs[0].id)).toHaveLength(399);
  });

  it('loses old lines to retention, but no issue or finding', async () => {
    const [before] = await project.json('issues', 'show', 1);
    const recent = { id: 'recent', repo: 'acme/other', output: 'Error: today', time: new Date().toISOString() };
    const { status } = await project.run(['triage', project.manifest([recent])], {
      env: { CULPRIT_RETENTION_DAYS: '30' },
    });
    expect(status).toBe(0);
    const left = 'SELECT groupUniqArray(job_id) AS jobs, (SELECT count() FROM tests) AS tests FROM log_lines';
    expect(await project.json('sql', left)).toEqual([{ jobs: ['recent'], tests: 0 }]);
    expect((await project.run(['log', 'late'])).stderr).toContain('has expired');
    expect(await project.json('issues', 'show', 1)).toEqual([before]);
    expect((await project.json('investigate', 1))[0].evidence).toEqual(before.finding.evidence);
  });
});

describe('the data folder', () => {
  it('is the same after kill -9 and a second run as after one run', async () => {
    const project = new Project();
    const noise = Array.from({ length: 3000 }, (_, index) => `compiled unit ${index} of the shop`).join('\n');
    const manifest = project.manifest(
      Array.from({ length: 40 }, (_, index) => ({ output: `${noise}\nError: fault ${index % 5}` })),
    );
    const outcome = async (data) => [
      await project.json('triage', manifest, '--data', data),
      await project.json('issues', '--data', data),
      await project.json('sql', CONTENTS, '--data', data),
    ];
    const data = join(project.folder, '.killed');
    const parts = (pattern) => () =>
      expect(readdirSync(join(data, 'clickhouse/store'), { recursive: true }).some((path) => pattern.test(path))).toBe(
        true,
      );
    const moments = [
      () => expect(existsSync(join(data, 'postgres'))).toBe(true),
      parts(/tmp_insert.*text/),
      parts(/\/all_\w+\/text\.bin$/),
    ];
    for (const reached of moments) {
      const { child, done } = start(['triage', manifest, '--data', data], { cwd: project.folder });
      await vi.waitFor(reached, WAIT);
      child.kill('SIGKILL');
      expect((await done).status).toBeNull();
    }
    expect(await outcome(data)).toEqual(await outcome(join(project.folder, '.clean')));
  });

  it('names who holds it, and is free once they end', async () => {
    const project = new Project();
    const holder = start(['triage', '-', '--json'], { env: project.env, input: null });
    await vi.waitFor(() => expect(existsSync(join(project.env.CULPRIT_DATA, 'spool'))).toBe(true), WAIT);
    const refused = await project.run(['issues'], { env: { CULPRIT_LOCK_TIMEOUT: '0.2' } });
    expect(refused).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`culprit triage (process ${holder.child.pid})`),
    });
    const waiting = project.json('issues');
    holder.child.stdin.end('error: from a pipe');
    expect((await holder.done).rows).toMatchObject([{ verdict: 'new' }]);
    expect(await waiting).toMatchObject([{ title: 'from a pipe' }]);
  });

  it('takes a log from a pipe that is already full, from its first use on', () => {
    const { env } = new Project();
    const script = `echo 'error: from a pipe' | "${process.execPath}" "${CLI}" triage - --json`;
    expect(JSON.parse(execSync(script, { env: { ...process.env, ...env } }))).toMatchObject({ title: 'from a pipe' });
  });
});
