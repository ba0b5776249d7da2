import { describe, expect, it } from 'vitest';
import { Repository } from '../support/cli.ts';
import { GitHubServer } from '../support/github-server.ts';
import { GitLabServer } from '../support/gitlab-server.ts';
import { ago, projectAt } from '../support/service.ts';

const ERROR = 'TypeError: taxRate is not a function';
const LOGS = /\/(?:logs|trace)$/;
const JOB_LISTS = /\/jobs$/;
const idsOf = (...jobs) => jobs.map(({ id }) => String(id));

describe.each([
  ['GitHub', GitHubServer],
  ['GitLab', GitLabServer],
])('triage of a repository at %s', (_, Server) => {
  it('stores every outcome, fetches few passing logs, and then only what is new', async () => {
    const { project, fake, repo } = await projectAt(Server);
    repo.run({ time: ago(24 * 9), jobs: [{ output: 'Error: too old' }] });
    for (let hours = 20; hours > 10; hours--) repo.run({ time: ago(hours), jobs: [{}, { name: 'lint' }] });
    const flaky = repo.run({
      time: ago(9),
      pullRequest: 1,
      jobs: [{ output: 'Error: the socket hung up in cart.js' }],
    });
    flaky.retry([{}]);
    const [first, second] = [5, 4].map((hours) => repo.run({ time: ago(hours), jobs: [{ output: ERROR }] }));
    expect(await project.json('triage', repo.source)).toMatchObject([
      { id: idsOf(flaky.jobs[0])[0], verdict: 'new', blame: 'flaky' },
      { id: idsOf(first.jobs[0])[0], verdict: 'new', blame: 'change' },
      { id: idsOf(second.jobs[0])[0], verdict: 'repeat', blame: 'main' },
    ]);
    const stored = "SELECT count() AS jobs, countIf(log = 'whole') AS logs FROM jobs";
    expect(await project.json('sql', stored)).toEqual([{ jobs: 24, logs: 7 }]);
    expect(fake.downloads.filter(({ token }) => token)).toEqual([]);

    fake.calls.length = 0;
    const [again] = first.retry([{ output: ERROR }], { time: ago(1) });
    expect((await project.json('triage', repo.source)).at(-1)).toMatchObject({
      id: idsOf(again)[0],
      verdict: 'repeat',
    });
    expect([fake.callsTo(JOB_LISTS).length, fake.callsTo(LOGS).length]).toEqual([1, 1]);

    await project.json('triage', repo.source, '--all-logs', '--since', '2 weeks');
    expect(await project.json('sql', stored)).toEqual([{ jobs: 26, logs: 26 }]);
  });

  it('leads with the branch that is checked out', async () => {
    const { project, repo } = await projectAt(Server);
    repo.run({ time: ago(9), jobs: [{}, { name: 'lint' }] });
    repo.run({ time: ago(8), jobs: [{ output: ERROR }, { name: 'lint' }] });
    const pullRequest = repo.pullRequest({ branch: 'faster-cart' });
    repo.run({
      time: ago(1),
      pullRequest,
      jobs: [{ output: ERROR }, { name: 'lint', output: "error: 'total' is never used" }],
    });
    const checkout = new Repository();
    checkout.commit('Start', { 'a.js': '' });
    checkout.git('checkout', '--quiet', '-b', 'faster-cart');
    checkout.git('remote', 'add', 'origin', `git@${repo.provider}.com:acme/web.git`);
    const { stdout, status } = await project.run([], { cwd: checkout.folder });
    expect(status).toBe(0);
    expect(stdout).toMatch(
      /^Pull request 1: 2 of 2 jobs failed\n\nYOURS TO FIX .*never used.*NOT YOUR CHANGE .*taxRate.*whole repository/s,
    );
  });

  it("closes a request's own issue with it", async () => {
    const { project, repo } = await projectAt(Server);
    const pullRequest = repo.pullRequest();
    repo.run({ pullRequest, jobs: [{ output: ERROR }] });
    await project.json('triage', repo.source);
    expect(await project.json('issues')).toMatchObject([{ state: 'open', pullRequest: 1 }]);
    pullRequest.isOpen = false;
    await project.json('triage', repo.source);
    expect(await project.json('issues')).toMatchObject([{ state: 'resolved', closedBy: 'closed' }]);
  });

  it('gives one message for a bad token or an unknown repository', async () => {
    const { project, repo } = await projectAt(Server);
    const variable = `${repo.provider.toUpperCase()}_TOKEN`;
    for (const [source, env, advice] of [
      [repo.source, { [variable]: 'wrong' }, variable],
      [`${repo.provider}:acme/nope`, {}, 'acme/nope'],
    ]) {
      const { status, stdout, stderr } = await project.run(['triage', source], { env });
      expect([status, stdout, stderr.trim().split('\n')]).toEqual([1, '', [expect.stringContaining(advice)]]);
    }
  });
});

describe('a backfill', () => {
  it('shows the latest failures first, keeps a reserve, and goes on where it stopped', async () => {
    const { project, fake, repo } = await projectAt(GitHubServer);
    const failed = [];
    for (let hours = 90; hours > 0; hours--) {
      const run = repo.run({ time: ago(hours), jobs: [{ output: hours % 2 ? ERROR : undefined }] });
      if (hours % 2) failed.push(run.jobs[0]);
    }
    Object.assign(fake.rateLimit, { limit: 100, remaining: 70 });
    const stopped = await project.run(['triage', repo.source, '--json']);
    expect(stopped.status).toBe(1);
    expect(stopped.stderr).toMatch(/^The latest failures.*taxRate.*goes on from here/s);
    expect(fake.rateLimit.remaining).toBeGreaterThanOrEqual(20);
    const read = stopped.rows.map(({ id }) => id);
    expect(read).toEqual(expect.arrayContaining(idsOf(...failed.slice(-5))));
    expect(stopped.rows.map(({ verdict }) => verdict)).toEqual(['new', ...read.slice(1).map(() => 'repeat')]);

    Object.assign(fake.rateLimit, { limit: 1000, remaining: 1000 });
    expect((await project.json('triage', repo.source)).map(({ id }) => id)).toEqual(idsOf(...failed));
    expect(await project.json('issues')).toMatchObject([{ jobs: 45 }]);
    const fetched = fake.callsTo(LOGS).map(({ path }) => path);
    expect(fetched).toEqual([...new Set(fetched)]);
  });

  it('records an expired log and a cancelled job, and stores nothing of a broken download', async () => {
    const { project, fake, repo } = await projectAt(GitHubServer);
    repo.run({ time: ago(30), jobs: [{ name: 'old', output: ERROR, logStatus: 410 }] });
    repo.run({ time: ago(20), jobs: [{ name: 'stopped', status: 'cancelled' }] });
    expect(await project.json('triage', repo.source)).toMatchObject([{ note: expect.stringContaining('expired') }]);
    repo.run({ jobs: [{ output: ERROR }] });
    fake.brokenDownloads = 99;
    expect((await project.run(['triage', repo.source])).status).toBe(1);
    fake.brokenDownloads = 0;
    await project.json('triage', repo.source);
    expect(await project.json('sql', 'SELECT job, status, log FROM jobs ORDER BY time')).toEqual([
      { job: 'old', status: 'failed', log: 'expired' },
      { job: 'stopped', status: 'cancelled', log: 'none' },
      { job: 'test', status: 'failed', log: 'whole' },
    ]);
  });

  it('keeps to a pasted run, a branch or a workflow', async () => {
    const { project, repo } = await projectAt(GitHubServer);
    const [pasted, onBranch, inWorkflow] = [{ branch: 'a' }, { branch: 'b' }, { branch: 'c', workflow: 'Docs' }].map(
      (where) => repo.run({ ...where, jobs: [{ output: ERROR }] }),
    );
    for (const [args, run] of [
      [[`https://github.com/acme/web/actions/runs/${pasted.id}/job/${pasted.jobs[0].id}`], pasted],
      [[repo.source, '--branch', 'b'], onBranch],
      [[repo.source, '--workflow', 'docs'], inWorkflow],
    ])
      expect((await project.json('triage', ...args)).map(({ id }) => id)).toEqual(idsOf(...run.jobs));
    expect(await project.run(['triage', repo.source, '--since', '03/04/2026'])).toMatchObject({ status: 2 });
  });

  it('names the suspect with no checkout, then and later', async () => {
    const { project, repo } = await projectAt(GitHubServer);
    const good = repo.commit('Start', { 'tax.js': '@@ -0,0 +1 @@\n+export const taxRate = () => 1;' });
    const guilty = repo.commit('Tidy', {
      'tax.js': '@@ -1 +1 @@\n-export const taxRate = () => 1;\n+export const taxRate = 1;',
    });
    const bad = repo.commit('Reword', { 'README.md': '@@ -0,0 +1 @@\n+Hello' });
    repo.run({ time: ago(3), commit: good, jobs: [{}] });
    repo.run({ time: ago(2), commit: bad, jobs: [{ output: ERROR }] });
    expect((await project.run(['triage', repo.source])).stdout).toContain(`Suspect ${guilty.slice(0, 7)} Tidy`);
    expect((await project.json('investigate', 1))[0].suspects).toMatchObject([{ commit: guilty }]);
  });
});
