import { describe, expect, test } from 'vitest';
import { withoutLog } from '../../../src/sources/providers/job-input.ts';
import { MAX_READ_COMMITS } from '../../../src/sources/providers/remote-commits.ts';
import { readGitHubWebhook, readGitLabWebhook } from '../../../src/sources/providers/webhooks.ts';
import { readJob } from '../../../src/sources/read-job.ts';
import { GitHubServer } from '../../support/github-server.ts';
import { GitLabServer } from '../../support/gitlab-server.ts';
import { FAILURE, firstJob, HOUR, idsOf, jobsOf, runsOf, Sink, started, stored } from './support.ts';

const MARKER = '<!-- culprit -->';
const trouble = (kind, message = /./) => ({ trouble: kind, message: expect.stringMatching(message) });

describe.each([
  { name: 'github', Server: GitHubServer, read: readGitHubWebhook, variable: 'GITHUB_TOKEN', write: 'actions:write' },
  { name: 'gitlab', Server: GitLabServer, read: readGitLabWebhook, variable: 'GITLAB_TOKEN', write: 'api' },
])('$name', ({ name, Server, read, variable, write }) => {
  const announced = (fake, job) => read({ ...fake.webhook(job), secret: fake.secret })[0].job;

  test('learns the spelling and the default branch in one call', async () => {
    const { fake, open } = await started(Server);
    fake.repo('Acme/Shop', { defaultBranch: 'trunk' });
    expect(await open({ source: `${name}:acme/shop` })).toMatchObject({
      name,
      repo: 'Acme/Shop',
      defaultBranch: 'trunk',
    });
    expect(fake.calls).toHaveLength(1);
  });

  test('says what to change for a bad token, no token, an unknown repository or a missing permission', async () => {
    const { fake, repo, open } = await started(Server);
    await expect(open({ env: { ...fake.env, [variable]: 'wrong' } })).rejects.toMatchObject(
      trouble('setup', `rejected ${variable}`),
    );
    await expect(open({ env: { ...fake.env, [variable]: '', PATH: '/none' } })).rejects.toMatchObject(
      trouble('setup', `private. Set ${variable}`),
    );
    await expect(open({ env: { ...fake.env, [variable]: 'two\nlines' } })).rejects.toMatchObject(
      trouble('setup', `^${variable} holds`),
    );
    await expect(open({ source: `${name}:acme/typo` })).rejects.toMatchObject(
      trouble('setup', /acme\/typo. Check the name/),
    );
    fake.denied.add(write);
    await expect((await open()).rerun(String(repo.run().id))).rejects.toMatchObject(
      trouble('setup', /"Actions: write"|scope "api"/),
    );
  });

  test('lists runs newest first, lazily, and for free when nothing has changed', async () => {
    const { fake, repo, open } = await started(Server);
    const now = Date.now();
    const runs = Array.from({ length: 230 }, (_, age) => repo.run({ time: now - age * 60_000 }));
    const provider = await open();
    await provider.runs({ since: 0 })[Symbol.asyncIterator]().next();
    expect(fake.calls.filter(({ query }) => query.page)).toEqual([]);
    expect(idsOf(await runsOf(provider, { since: runs[209].time }))).toEqual(idsOf(runs.slice(0, 210)));
    const { remaining } = fake.rateLimit;
    expect(await runsOf(provider, { since: runs[209].time })).toHaveLength(210);
    expect(fake.rateLimit.remaining).toBe(remaining);
  });

  test("filters by branch and workflow, and never takes a fork's main for ours", async () => {
    const { repo, open } = await started(Server);
    const own = repo.run();
    const nightly = repo.run({ workflow: 'Nightly', pullRequest: repo.pullRequest({ branch: 'fix' }) });
    const forked = repo.run({ pullRequest: repo.pullRequest({ number: 9, fork: 'eve', branch: 'main' }), jobs: [{}] });
    const provider = await open();
    expect(idsOf(await runsOf(provider, { branch: 'main' }))).toEqual(idsOf([own]));
    expect(idsOf(await runsOf(provider, { branch: 'fix' }))).toEqual(idsOf([nightly]));
    expect(idsOf(await runsOf(provider, { workflow: 'nightly' }))).toEqual(idsOf([nightly]));
    expect(await jobsOf(provider, forked)).toMatchObject([
      { pullRequest: 9, branch: expect.stringMatching(/.:main$/) },
    ]);
  });

  test('gives a push its open request, but never a push to the default branch', async () => {
    const { repo, open } = await started(Server);
    repo.pullRequest({ number: 4, branch: 'main' });
    repo.pullRequest({ number: 5, branch: 'fix' });
    const provider = await open();
    expect(await jobsOf(provider, repo.run({ jobs: [{}] }))).toMatchObject([{ pullRequest: 0, branch: 'main' }]);
    expect(await jobsOf(provider, repo.run({ branch: 'fix', jobs: [{}] }))).toMatchObject([
      { pullRequest: 5, branch: 'fix' },
    ]);
  });

  test.each([true, false])('gives the finished jobs of all attempts once (new ids: %s)', async (newIds) => {
    const { repo, open } = await started(Server);
    const run = repo.run({ jobs: [{ output: FAILURE }, { name: 'lint' }, { name: 'deploy', status: 'skipped' }] });
    const provider = await open();
    const { stamp, outcome } = await provider.run(String(run.id));
    const [again] = run.retry([{}, { name: 'deploy', status: 'running' }], { newIds });
    expect(outcome).toBe('failed');
    expect(await provider.run(`job-${again.id}`)).toMatchObject({
      id: String(run.id),
      outcome: 'running',
      stamp: expect.not.stringMatching(stamp),
    });
    expect(idsOf(await jobsOf(provider, run)).sort()).toEqual(idsOf([run.jobs[0], run.jobs[1], again]).sort());
  });

  test('records a run that could not start as one failed job', async () => {
    const { repo, open } = await started(Server);
    const [provider, run] = [await open(), repo.run({ status: 'startup_failure' })];
    const { job, symptoms } = await firstJob(provider, run);
    expect(job).toMatchObject({ status: 'failed', log: 'none', firstLine: 1, lastLine: 1 });
    expect(symptoms).toMatchObject([{ title: expect.stringContaining('failed to start') }]);
    expect(provider.jobUrl(job)).toMatch(new RegExp(`/${run.id}$`));
  });

  test('reads a log from another origin without the token, and redacts names', async () => {
    const { fake, repo, open } = await started(Server);
    const secret = `ghp_${'a1B2'.repeat(9)}`;
    const run = repo.run({ jobs: [{ name: `test ${secret}`, output: FAILURE, seconds: 42 }] });
    const { job, symptoms, problems } = await firstJob(await open(), run);
    expect(job).toMatchObject({
      repo: 'acme/web',
      id: String(run.jobs[0].id),
      run: String(run.id),
      commit: run.commit,
      seconds: 42,
      log: 'whole',
    });
    expect(job.name).not.toContain(secret);
    expect([symptoms.map(({ title }) => title), problems]).toEqual([[FAILURE], []]);
    expect(fake.downloads).toEqual([{ path: expect.any(String), token: undefined }]);
  });

  test('keeps the token from an origin that a link or a redirect names', async () => {
    const { fake, repo, open } = await started(Server);
    for (let count = 0; count < 101; count++) repo.run();
    fake.linkOrigin = fake.storageUrl;
    const provider = await open();
    expect(await runsOf(provider)).toHaveLength(101);
    fake.fail({ status: 301, headers: { location: `${fake.storageUrl}/moved` } });
    await expect(runsOf(provider)).rejects.toMatchObject(trouble('setup', /redirects to/));
    expect(fake.downloads).toEqual([]);
  });

  test('tells a log that is late from one that has expired', async () => {
    const { repo, open } = await started(Server);
    const provider = await open();
    const failed = (logStatus, time) => firstJob(provider, repo.run({ time, jobs: [{ output: FAILURE, logStatus }] }));
    await expect(failed(404)).rejects.toMatchObject(trouble('down', /not there yet/));
    expect(await failed(410)).toMatchObject({ job: { log: 'expired', seconds: 30 }, problems: [] });
    expect(await failed(404, Date.now() - 24 * HOUR)).toMatchObject({ job: { log: 'expired' } });
  });

  test('retries a short download that breaks, and fails a long one as down with its slot closed', async () => {
    const { fake, repo, open } = await started(Server);
    const provider = await open();
    fake.brokenDownloads = 1;
    expect((await firstJob(provider, repo.run({ jobs: [{ output: FAILURE }] }))).job.log).toBe('whole');
    fake.brokenDownloads = 1;
    const [long] = await jobsOf(provider, repo.run({ jobs: [{ output: `${'word '.repeat(200)}\n`.repeat(6000) }] }));
    const [input, sink] = [await provider.open(long), new Sink()];
    await expect(readJob(input, sink)).rejects.toMatchObject(trouble('down', /^[^?]+$/));
    expect(sink.ended).toBe(1);
  });

  test('stores a job whose log is not fetched', async () => {
    const { fake, repo, open } = await started(Server);
    const [job] = await jobsOf(await open(), repo.run({ jobs: [{ seconds: 75 }] }));
    expect(await stored(withoutLog(job))).toMatchObject({
      job: { status: 'passed', seconds: 75, log: 'none' },
      steps: job.steps,
    });
    expect(fake.downloads).toEqual([]);
  });

  test('completes 200 jobs of a fork at once with one call for the run and one for its request', async () => {
    const { fake, repo, open } = await started(Server);
    const run = repo.run({ pullRequest: repo.pullRequest({ number: 3, fork: 'eve', branch: 'main' }) });
    const jobs = Array.from({ length: 200 }, (_, index) =>
      announced(fake, run.job({ name: `test ${index}`, output: FAILURE })),
    );
    const provider = await open();
    const completed = await Promise.all(jobs.map((job) => provider.complete(job)));
    expect(fake.calls).toHaveLength(3);
    expect(new Set(completed)).toEqual(new Set(await jobsOf(provider, run)));
  });

  test('completes a job whose run is gone', async () => {
    const { fake, repo, open } = await started(Server);
    const job = announced(fake, repo.run().job());
    repo.runs.length = 0;
    const provider = await open();
    expect(await provider.complete(job)).toEqual(job);
    await expect(provider.run(job.run)).rejects.toMatchObject(trouble('gone'));
  });

  test('retries a fault, gives up on an outage, and never repeats a POST', async () => {
    const { fake, repo, open } = await started(Server);
    fake.fail({ status: 0 });
    fake.fail({ status: 502 });
    const provider = await open();
    fake.fail();
    await expect(provider.rerun(String(repo.run().id))).rejects.toMatchObject(trouble('down'));
    expect(fake.reruns).toEqual([]);
    fake.down = true;
    await expect(runsOf(provider)).rejects.toMatchObject(trouble('down', /503/));
  });

  test('leaves the reserve, across providers that share a token', async () => {
    const { fake, repo, open } = await started(Server);
    Object.assign(fake.rateLimit, { limit: 100, remaining: 23 });
    const [one, other] = [await open({ reserve: 0.2 }), await open({ reserve: 0.2 })];
    await one.run(String(repo.run().id));
    const retryAt = Math.ceil(fake.rateLimit.reset / 1000) * 1000;
    await expect(runsOf(other)).rejects.toMatchObject({ ...trouble('limit', /other tools/), retryAt });
    expect(fake.rateLimit.remaining).toBe(20);
  });

  test('waits out a short limit, and throws for a long one', async () => {
    const { fake, open } = await started(Server);
    const waits = [];
    Object.assign(fake.rateLimit, { remaining: 0, reset: Date.now() + 1000 });
    const provider = await open({ patienceMs: 5000, onWait: (message) => waits.push(message) });
    expect(waits).toEqual([expect.stringContaining('rate limit')]);
    fake.fail({ status: 403, message: 'You have exceeded a secondary rate limit' });
    const error = await runsOf(provider).catch((thrown) => thrown);
    expect(error.trouble).toBe('limit');
    expect(error.retryAt - Date.now()).toBeGreaterThan(50_000);
  });

  test('finds requests and the runs of their latest commit, and re-runs', async () => {
    const { fake, repo, open } = await started(Server);
    const request = repo.pullRequest({ number: 7, branch: 'fix/cart' });
    repo.run({ pullRequest: 7, commit: 'a'.repeat(40) });
    const latest = repo.run({ pullRequest: 7 });
    const provider = await open();
    const expected = { number: 7, isOpen: true, branch: 'fix/cart', commit: request.commit };
    expect([await provider.pullRequestFrom('fix/cart'), await provider.pullRequestFrom('other')]).toEqual([
      expected,
      undefined,
    ]);
    expect(idsOf(await provider.runsOn(expected))).toEqual(idsOf([latest]));
    request.isOpen = false;
    expect(await provider.pullRequest(7)).toEqual({ ...expected, isOpen: false });
    await provider.rerun(String(latest.id));
    expect(fake.reruns).toEqual(idsOf([latest]));
  });

  test("keeps one comment, past the first page, and leaves another's marker alone", async () => {
    const { fake, repo, open } = await started(Server);
    const request = repo.pullRequest();
    for (let count = 0; count < 100; count++) fake.addComment(request, `${MARKER} pasted`);
    const provider = await open();
    const say = (text, mayAdd = true) => provider.comment(1, { marker: MARKER, body: `${MARKER}\n${text}`, mayAdd });
    await say('green', false);
    expect(fake.comments).toHaveLength(100);
    await Promise.all([say('red'), say('red')]);
    await say('green', false);
    expect(fake.comments.filter(({ body }) => !body.endsWith('pasted'))).toMatchObject([
      { body: `${MARKER}\ngreen`, edits: 1 },
    ]);
  });

  test('reads history, with a cap on calls and a cache', async () => {
    const { fake, repo, open } = await started(Server);
    const hashes = Array.from({ length: 41 }, (_, n) =>
      repo.commit(`Change ${n}`, { 'src/a.js': `@@ -1 +1 @@\n-old\n+new ${n}` }),
    );
    const merge = repo.commit('Merge', {}, { parents: [hashes[40], hashes[0]] });
    const { commits } = await open();
    const between = await commits.between(hashes[0], merge);
    expect(between.map(({ hash }) => hash)).toEqual(hashes.slice(1).reverse());
    expect(between[0]).toMatchObject({
      subject: 'Change 40',
      files: [{ path: 'src/a.js', added: ['new 40'], removed: ['old'] }],
    });
    expect(between.at(-1).unread).toBe(true);
    await commits.between(hashes[0], merge);
    expect(fake.calls).toHaveLength(2 + MAX_READ_COMMITS);
    const pairs = [
      [hashes[2], hashes[1].slice(0, 7)],
      [merge, merge],
      [hashes[1], hashes[2]],
      [merge, 'abcdef12'],
    ];
    expect(await Promise.all(pairs.map((pair) => commits.holds(...pair)))).toEqual([true, true, false, undefined]);
    expect(await Promise.all(['main', 'none', '..'].map((named) => commits.resolve(named)))).toEqual([
      merge,
      undefined,
      undefined,
    ]);
    expect(await commits.describe(hashes[3].slice(0, 8))).toEqual({
      hash: hashes[3],
      subject: 'Change 3',
      time: repo.commits[3].time,
    });
    expect(await commits.between('abcdef12', merge)).toBeUndefined();
  });
});
