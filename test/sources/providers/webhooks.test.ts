import { createHmac } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readGitHubWebhook, readGitLabWebhook } from '../../../src/sources/providers/webhooks.ts';
import { examplesOf } from '../../support/github-schemas.ts';
import { GitHubServer } from '../../support/github-server.ts';
import { GitLabServer } from '../../support/gitlab-server.ts';
import { FAILURE, HOUR, started } from './support.ts';

const secret = 'fake-secret';

/** Passes for either provider. */
function signed(event, payload) {
  const body = Buffer.from(typeof payload === 'string' ? payload : JSON.stringify(payload));
  const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  return {
    body,
    secret,
    headers: new Headers({ 'x-github-event': event, 'x-hub-signature-256': signature, 'x-gitlab-token': secret }),
  };
}

describe.each([
  { provider: 'github', Server: GitHubServer, read: readGitHubWebhook },
  { provider: 'gitlab', Server: GitLabServer, read: readGitLabWebhook },
])('$provider', ({ provider, Server, read }) => {
  test('tells of jobs, runs and requests', async () => {
    const { fake, repo } = await started(Server);
    const run = repo.run({ jobs: [{ output: FAILURE }, { name: 'deploy', status: 'skipped' }] });
    const subjects = [
      ...run.jobs,
      run,
      repo.pullRequest({ number: 3, isOpen: false }),
      repo.pullRequest({ number: 4 }),
    ];
    const address = { provider, repo: 'acme/web' };
    const job = { id: String(run.jobs[0].id), run: String(run.id), status: 'failed', time: run.time, seconds: 30 };
    expect(subjects.map((subject) => read({ ...fake.webhook(subject, { form: subject === run }), secret }))).toEqual([
      [{ kind: 'job', address, job: expect.objectContaining(job) }],
      [],
      [{ kind: 'run', address, run: String(run.id) }],
      [{ kind: 'request', address, request: 3, isOpen: false }],
      [{ kind: 'request', address, request: 4, isOpen: true }],
    ]);
  });

  test('refuses a wrong, missing or empty secret, and a body that is no payload', async () => {
    const { fake, repo } = await started(Server);
    const run = repo.run();
    expect(read({ ...fake.webhook(run, { secret: 'other' }), secret })).toBe('unsigned');
    expect(read({ ...fake.webhook(run), headers: new Headers(), secret })).toBe('unsigned');
    expect(read({ ...fake.webhook(run, { secret: '' }), secret: '' })).toBe('unsigned');
    expect(['', '{', '[]', 'null'].map((body) => read(signed('workflow_job', body)))).toEqual(
      Array(4).fill('malformed'),
    );
    expect(read(signed('ping', { zen: 'Keep it simple.' }))).toEqual([]);
  });

  test('whatever a field holds, gives plain safe events or calls it malformed', async () => {
    const { fake, repo } = await started(Server, { validate: false });
    const { body } = fake.webhook(repo.run().job({ output: FAILURE }));
    const pathsIn = (value) =>
      Object.entries(value).flatMap(([key, inner]) => [
        [key],
        ...(inner && typeof inner === 'object' ? pathsIn(inner) : []).map((path) => [key, ...path]),
      ]);
    const odd = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('../../user', '\x1b[2Ja/b', -1, 1e21));
    fc.assert(
      fc.property(fc.constantFrom(...pathsIn(JSON.parse(body))), odd, (path, value) => {
        const payload = JSON.parse(body);
        path.slice(0, -1).reduce((at, key) => at[key], payload)[path.at(-1)] = value;
        const events = read(signed('workflow_job', payload));
        if (events === 'malformed') return;
        expect(JSON.parse(JSON.stringify(events))).toEqual(events);
        expect(JSON.stringify(events)).not.toContain('\\u001b');
        for (const { job } of events) expect(`${job.repo} ${job.id} ${job.run}`).toMatch(/^[\w.-]+\/[\w.-]+ \d+ \d+$/);
      }),
      { numRuns: 1000 },
    );
  });
});

test("reads GitHub's own examples", () => {
  const kinds = { workflow_job: 'job', workflow_run: 'run', pull_request: 'request' };
  for (const [event, kind] of Object.entries(kinds)) {
    const examples = examplesOf(event);
    const expected = examples.map(({ action }) =>
      ['completed', 'closed', 'reopened'].includes(action) ? [{ kind }] : [],
    );
    expect(expected.flat()).not.toEqual([]);
    expect(examples.map((payload) => readGitHubWebhook(signed(event, payload)))).toMatchObject(expected);
  }
});

test('a signature covers every byte', async () => {
  const key = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
  for (const [Server, read] of [
    [GitHubServer, readGitHubWebhook],
    [GitLabServer, readGitLabWebhook],
  ]) {
    const { fake, repo } = await started(Server, { secret: key });
    const { headers, body } = fake.webhook(repo.run(), { signedAt: Date.now() });
    expect(read({ headers, body, secret: key })).toHaveLength(1);
    fc.assert(
      fc.property(fc.nat(body.length - 1), fc.nat(7), (at, bit) => {
        const changed = Buffer.from(body);
        changed[at] ^= 1 << bit;
        expect(read({ headers, body: changed, secret: key })).toBe('unsigned');
      }),
    );
  }
});

test("GitLab's signature must be recent, and its key no accident of decoding", async () => {
  const { fake, repo } = await started(GitLabServer);
  const read = (key, signedAt) =>
    readGitLabWebhook({ ...fake.webhook(repo.run(), { secret: key, signedAt }), secret: key });
  expect(read(`whsec_${'a'.repeat(44)}`, Date.now() - HOUR)).toBe('unsigned');
  expect(read('!!!', Date.now())).toBe('unsigned');
});
