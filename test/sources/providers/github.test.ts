import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { siteOf } from '../../../src/sources/providers/github/server.ts';
import { pastTheCap } from '../../../src/sources/providers/github/windows.ts';
import { readGitHubWebhook } from '../../../src/sources/providers/webhooks.ts';
import { knockOnOf } from '../../../src/triage/knock-on.ts';
import { outageOf } from '../../../src/triage/outage.ts';
import { folderWith, zipOf } from '../../support/files.ts';
import { conformReply } from '../../support/github-schemas.ts';
import { GitHubServer } from '../../support/github-server.ts';
import { FAILURE, firstJob, HOUR, idsOf, jobsOf, runsOf, started, stored } from './support.ts';

const junit = (name) =>
  `<?xml version="1.0"?><testsuite><testcase name="${name}"><failure>boom</failure></testcase></testsuite>`;
const TIMEOUT = 'The job running on runner big-7 has exceeded the maximum execution time of 10 minutes.';

test("the fake is held to GitHub's description", () => {
  const call = { method: 'GET', route: '/repos/{owner}/{repo}/actions/jobs/{job_id}', query: {} };
  expect(() => conformReply(call, 200, { id: 'one' })).toThrow(/must be integer/);
  expect(() => conformReply(call, 200, { finished_at: null })).toThrow(/no field/);
  expect(() => conformReply({ ...call, query: { since: 1 } }, 200, {})).toThrow(/no parameter/);
});

describe('the cap on results', () => {
  test('2,300 runs take 24 calls', async () => {
    const { fake, repo, open } = await started(GitHubServer, { validate: false });
    const now = Date.now();
    const runs = Array.from({ length: 2300 }, (_, age) => repo.run({ time: now - age * 1000 }));
    expect(idsOf(await runsOf(await open(), { since: now - HOUR }))).toEqual(idsOf(runs));
    expect(fake.callsTo(/runs$/)).toHaveLength(24);
  });

  test('windows give every run once and in order, unless one second holds more than the cap', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.nat(30), { maxLength: 120, size: 'max' }),
        fc.nat(30),
        fc.constantFrom(3, 6, 12),
        async (seconds, from, cap) => {
          const all = seconds
            .toSorted((a, b) => b - a)
            .map((second, id) => ({ id: String(id), created_at: second * 1000 }));
          async function* list(until = Infinity) {
            const window = all.filter((run) => run.created_at <= until).slice(0, cap);
            for (let at = 0; at < window.length; at += 3) yield window.slice(at, at + 3);
          }
          const given = [];
          for await (const page of pastTheCap(list, from * 1000, cap)) given.push(...page);
          const isReachable = (run) => all.filter((other) => other.created_at === run.created_at).indexOf(run) < cap;
          expect(given).toEqual(all.filter((run) => run.created_at >= from * 1000 && isReachable(run)));
        },
      ),
    ));
});

describe('jobs', () => {
  test('a cancelled job that hit its timeout has failed, and is no knock-on', async () => {
    const { repo, open } = await started(GitHubServer);
    const hung = {
      status: 'cancelled',
      seconds: 612,
      annotations: [TIMEOUT],
      output: 'waiting\n##[error]The operation was canceled.',
    };
    const { job, lines, symptoms } = await firstJob(await open(), repo.run({ time: Date.now() - HOUR, jobs: [hung] }));
    expect(job).toMatchObject({ status: 'failed', log: 'whole', lastLine: lines.length });
    expect(lines.at(-1)).toMatchObject({
      kind: 'error',
      text: '[CI provider] The job has exceeded the maximum execution time of 10 minutes',
    });
    expect(symptoms).toMatchObject([{ title: expect.stringContaining('maximum execution time') }]);
    expect(knockOnOf(job, lines, symptoms, [])).toBeUndefined();
  });

  test('asks for no annotations after fail-fast or a short job, and does without the permission', async () => {
    const { fake, repo, open } = await started(GitHubServer);
    const provider = await open();
    const cancelled = (name, seconds) => ({ name, seconds, status: 'cancelled', annotations: [TIMEOUT] });
    await jobsOf(
      provider,
      repo.run({ jobs: [{ output: FAILURE, seconds: 90 }, cancelled('a', 95), cancelled('b', 20)] }),
    );
    expect(fake.callsTo(/annotations/)).toEqual([]);
    fake.denied.add('checks:read');
    for (const name of 'cd')
      expect(await jobsOf(provider, repo.run({ jobs: [cancelled(name, 600)] }))).toMatchObject([
        { status: 'cancelled' },
      ]);
    expect(fake.callsTo(/annotations/)).toHaveLength(1);
  });

  test('a lost runner, which leaves no log, is an outage', async () => {
    const { repo, open } = await started(GitHubServer);
    const lost = {
      status: 'failed',
      logStatus: 404,
      annotations: ['The hosted runner lost communication with the server. Anything in your workflow…'],
    };
    expect(outageOf((await firstJob(await open(), repo.run({ jobs: [lost] }))).symptoms)).toMatch(/^the runner failed/);
  });

  test('a job that a partial re-run announces again stays one job', async () => {
    const { fake, repo, open } = await started(GitHubServer);
    const run = repo.run({ jobs: [{ name: 'lint' }, { output: FAILURE }] });
    const provider = await open();
    await provider.run(String(run.id));
    run.retry([{}]);
    const copy = run.jobs.at(-1);
    const read = () => readGitHubWebhook({ ...fake.webhook(copy), secret: fake.secret });
    expect(read()).toEqual([]);
    copy.created = undefined;
    expect(await provider.complete(read()[0].job)).toMatchObject({ name: 'lint', id: String(run.jobs[0].id) });
  });

  test("a run with a title of its own keeps its workflow's name, and a closed request is still found", async () => {
    const { repo, open } = await started(GitHubServer);
    const run = repo.run({
      title: 'Deploy by eve',
      workflow: 'Deploy',
      pullRequest: repo.pullRequest({ number: 8, isOpen: false }),
      jobs: [{}],
    });
    const provider = await open();
    expect(await jobsOf(provider, run)).toMatchObject([{ workflow: 'Deploy', pullRequest: 8 }]);
    expect(idsOf(await runsOf(provider, { workflow: 'deploy.yml' }))).toEqual(idsOf([run]));
    await expect(runsOf(provider, { workflow: 'nope' })).rejects.toThrow('has no workflow "nope". It has: Deploy.');
  });
});

describe('test reports', () => {
  const testsByJob = async (provider, run) => {
    const read = await Promise.all((await jobsOf(provider, run)).map(async (job) => stored(await provider.open(job))));
    expect(read.flatMap(({ problems }) => problems)).toEqual([]);
    return read.map(({ tests }) => tests.map(({ name }) => name));
  };

  test('go to the matrix entry and attempt that made them, and to none when in doubt', async () => {
    const { fake, repo, open } = await started(GitHubServer);
    const run = repo.run({ jobs: ['test (20)', 'test (22)'].map((name) => ({ name, output: FAILURE })) });
    const [job] = run.jobs;
    const [again] = run.retry([{ name: 'test (20)', output: FAILURE }]);
    run.artifact({
      job,
      name: 'junit-22',
      bytes: await zipOf({ 'a/TEST-a.xml': junit('on 22'), 'pom.xml': '<project/>', 'a.png': 'x' }),
    });
    run.artifact({ job, name: 'test-results', bytes: junit('whose?') });
    run.artifact({ job, name: 'coverage-report-20', bytes: junit('coverage') });
    run.artifact({ job: again, name: 'results.xml', bytes: junit('bare') });
    expect(await testsByJob(await open(), run)).toEqual([[], ['on 22'], ['bare']]);
    expect(fake.callsTo(/\/zip$/)).toHaveLength(2);
  });

  test('that are damaged, too large or refused never lose the job', async () => {
    const { fake, repo, open } = await started(GitHubServer);
    const run = repo.run({ jobs: [{ output: FAILURE }] });
    const [job] = run.jobs;
    run.artifact({ job, bytes: (await zipOf({ 'a.xml': junit('cut') })).subarray(0, 60) });
    run.artifact({
      job,
      bytes: await zipOf({ 'huge.xml': junit('huge') + ' '.repeat(40 * 2 ** 20), 'b.xml': junit('kept') }),
    });
    expect(await testsByJob(await open(), run)).toEqual([['kept']]);
    fake.fail({ path: /artifacts/, times: 9 });
    expect(await testsByJob(await open(), run)).toEqual([[]]);
  });
});

describe('credentials', () => {
  /** A `gh` that has a login for one host and, like the real one, prefers a token from the environment. */
  function ghFor(host, token) {
    const folder = folderWith({
      gh: `#!/bin/sh\n[ -n "$GH_TOKEN" ] && echo "$GH_TOKEN" && exit\n[ "$3" = "--hostname=${host}" ] && echo ${token}\n`,
    });
    chmodSync(join(folder, 'gh'), 0o755);
    return folder;
  }

  test('an app finds its installation, with its key as text or as a file, and knows its own comment', async () => {
    const { fake, repo, open } = await started(GitHubServer);
    fake.addComment(repo.pullRequest(), '<!-- c --> of another app', 'other[bot]');
    const keyFile = join(folderWith({ 'app.pem': fake.appEnv.GITHUB_APP_PRIVATE_KEY }), 'app.pem');
    for (const env of [fake.appEnv, { ...fake.appEnv, GITHUB_APP_PRIVATE_KEY: keyFile }])
      await (await open({ env })).comment(1, { marker: '<!-- c -->', body: '<!-- c --> ours', mayAdd: true });
    expect(fake.comments).toMatchObject([{ edits: 0 }, { author: 'culprit-app[bot]', edits: 0 }]);
    await expect(open({ env: fake.appEnv, source: 'github:acme/other' })).rejects.toThrow(
      'not installed on acme/other',
    );
    await expect(open({ env: { ...fake.appEnv, GITHUB_APP_PRIVATE_KEY: 'none' } })).rejects.toThrow(
      'Set GITHUB_APP_PRIVATE_KEY',
    );
  });

  test("Actions' own token knows its comment, on an Enterprise server too", async () => {
    const { fake, repo, open } = await started(GitHubServer, { login: 'github-actions[bot]' });
    fake.addComment(repo.pullRequest(), '<!-- c --> old', 'github-actions[bot]');
    const provider = await open({ env: { ...fake.env, GITHUB_API_URL: `${fake.url}/api/v3/` } });
    await provider.comment(1, { marker: '<!-- c -->', body: '<!-- c --> new', mayAdd: true });
    expect(fake.comments).toMatchObject([{ body: '<!-- c --> new' }]);
    expect(fake.callsTo(/graphql/)).toMatchObject([{ path: '/api/graphql' }]);
  });

  test("gh's login goes only to its own host, and without one a log asks for a token", async () => {
    const { fake, repo, open } = await started(GitHubServer);
    repo.isPublic = true;
    await open({ env: { GITHUB_API_URL: fake.url, PATH: ghFor(new URL(fake.url).host, fake.token) } });
    const anonymous = await open({ env: { GITHUB_API_URL: fake.url, PATH: ghFor('github.com', 'for-github') } });
    expect(fake.calls.map(({ token }) => token)).toEqual([fake.token, undefined]);
    await expect(firstJob(anonymous, repo.run({ jobs: [{}] }))).rejects.toThrow(
      /needs a token to read the logs.*Set GITHUB_TOKEN/,
    );
  });

  test('a URL on another host gets no token', async () => {
    const [{ fake, open }, other] = [await started(GitHubServer), await started(GitHubServer)];
    const env = { ...fake.env, GH_TOKEN: fake.token, PATH: ghFor('github.com', 'for-github') };
    await expect(open({ env, source: `${other.fake.url}/acme/web/pull/1` })).rejects.toThrow(
      /is not the GitHub server that is set up. Set GITHUB_API_URL/,
    );
    expect([...fake.calls, ...other.fake.calls]).toEqual([]);
  });

  test.each([
    [undefined, {}, 'https://api.github.com', true],
    ['github.com', { GITHUB_API_URL: 'http://127.0.0.1:9' }, 'http://127.0.0.1:9', true],
    ['github.com', { GITHUB_API_URL: 'https://git.example/api/v3' }, 'https://api.github.com', false],
    ['git.example', { GH_HOST: 'git.example' }, 'https://git.example/api/v3', true],
    [
      'git.example',
      { GITHUB_API_URL: 'https://api.github.com', GH_HOST: 'git.example' },
      'https://git.example/api/v3',
      false,
    ],
    [
      'github.com',
      { GITHUB_API_URL: 'https://proxy.example', GITHUB_SERVER_URL: 'https://github.com' },
      'https://proxy.example',
      true,
    ],
    ['acme.ghe.com', { GITHUB_API_URL: 'https://api.acme.ghe.com' }, 'https://api.acme.ghe.com', true],
    ['github.com.example', {}, 'https://github.com.example/api/v3', false],
  ])('%s with %o is served by %s', (host, env, api, isConfigured) => {
    expect(siteOf(host, env)).toMatchObject({ api, isConfigured });
  });
});
