import fc from 'fast-check';
import { expect, test } from 'vitest';
import { newestFirst } from '../../../src/sources/providers/gitlab/newest-first.ts';
import { signIn } from '../../../src/sources/providers/gitlab/sign-in.ts';
import { outageOf } from '../../../src/triage/outage.ts';
import { GitLabServer } from '../../support/gitlab-server.ts';
import { FAILURE, firstJob, idsOf, jobsOf, runsOf, started } from './support.ts';

test.each([
  ['runner_system_failure', { log: 'Running with gitlab-runner 17.7.0\ncompiling\n' }, true],
  ['stuck_or_timeout_failure', { log: '', seconds: 0 }, true],
  ['job_execution_timeout', { log: 'Running with gitlab-runner 17.7.0\ncompiling\n' }, false],
  ['missing_dependency_failure', { log: '', seconds: 0 }, false],
])('%s is a symptom, and an outage only if the system is at fault', async (failureReason, job, isOutage) => {
  const { repo, open } = await started(GitLabServer);
  const { symptoms } = await firstJob(await open(), repo.run({ jobs: [{ status: 'failed', failureReason, ...job }] }));
  expect(symptoms).toHaveLength(1);
  expect(outageOf(symptoms) !== undefined).toBe(isOutage);
});

test('a failure that is allowed is left out, and an erased log has expired', async () => {
  const { repo, open } = await started(GitLabServer);
  const run = repo.run({
    jobs: [
      { name: 'audit', output: FAILURE, allowFailure: true },
      { output: FAILURE, erased: true },
    ],
  });
  const provider = await open();
  expect(await jobsOf(provider, run)).toMatchObject([{ name: 'test' }]);
  expect((await firstJob(provider, run)).job.log).toBe('expired');
});

test("children are runs of their own, and a failed child's jobs explain its parent", async () => {
  const { repo, open } = await started(GitLabServer);
  const time = Date.now() - 600_000;
  const parent = repo.run({ time });
  const shop = repo.run({ parent, trigger: 'shop', time: time + 1000, jobs: [{ output: FAILURE }] });
  const blog = repo.run({ parent, trigger: 'blog', time: time + 2000, jobs: [{}] });
  const provider = await open();
  expect(idsOf(await runsOf(provider))).toEqual(idsOf([blog, shop, parent]));
  expect(await jobsOf(provider, parent)).toMatchObject([{ run: String(shop.id), workflow: 'shop', status: 'failed' }]);
  expect(await jobsOf(provider, blog)).toMatchObject([{ workflow: 'blog', status: 'passed' }]);
});

test('a merged-results pipeline counts as a run on its request', async () => {
  const { repo, open } = await started(GitLabServer);
  const run = repo.run({ pullRequest: 2, merged: true, commit: 'b'.repeat(40) });
  const provider = await open();
  expect(await provider.runsOn(await provider.pullRequest(2))).toMatchObject([
    { id: String(run.id), branch: 'change-2' },
  ]);
});

test("reads a job's own part of the test report, and a log that the server sends itself", async () => {
  const { repo, open } = await started(GitLabServer, { logsInStorage: false });
  const tests = [{ status: 'failed', name: 'a < "b"', classname: 'Cart', system_output: 'x & y', stack_trace: null }];
  const run = repo.run({
    jobs: [
      { output: FAILURE, tests },
      { name: 'other', time: Date.now(), tests: [{ status: 'success', name: 'c' }] },
    ],
  });
  expect(await firstJob(await open(), run)).toMatchObject({
    job: { log: 'whole' },
    tests: [{ suite: 'Cart', name: 'a < "b"', status: 'failed', detail: 'x & y' }],
  });
});

test('the token is for the configured server alone', () => {
  const env = { GITLAB_URL: 'https://git.example/lab/', GITLAB_TOKEN: 'token' };
  const at = (host, repo = 'a/b') => signIn({ provider: 'gitlab', host, repo }, env);
  expect(at('git.example', 'lab/a/b')).toMatchObject({
    repo: 'a/b',
    server: { base: 'https://git.example/lab/api/v4', account: 'token' },
  });
  expect(at('gitlab.com').server).toMatchObject({ base: 'https://gitlab.com/api/v4', account: '' });
  expect(() => at('gitlab.example')).toThrow('Set GITLAB_URL to https://gitlab.example');
});

test('merged lists lose nothing and stay newest first', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.array(fc.nat(20), { maxLength: 15 }), { maxLength: 3 }), async (lists) => {
      const descending = (times) => times.toSorted((a, b) => b - a).map((time) => ({ created_at: time }));
      async function* pages(items) {
        for (let at = 0; at <= items.length; at += 4) yield items.slice(at, at + 4);
      }
      const merged = [];
      for await (const page of newestFirst(lists.map(descending).map(pages))) merged.push(...page);
      expect(merged).toEqual(descending(lists.flat()));
    }),
  ));
