import { expect, it, onTestFinished } from 'vitest';
import { Repository } from '../support/cli.ts';
import { GitHubServer } from '../support/github-server.ts';
import { GitLabServer } from '../support/gitlab-server.ts';
import { ago, projectAt, running } from '../support/service.ts';

const ERROR = 'TypeError: taxRate is not a function';
const lacking = (fake, path) => fake.fail({ path, status: 404, message: 'Not Found', times: Infinity });

it('reads a server that has only runs, jobs and logs', async () => {
  const { project, fake, repo } = await projectAt(GitHubServer);
  lacking(fake, /^(?!.*\/(?:runs|jobs|logs)$)/);
  repo.defaultBranch = 'master';
  repo.run({ time: ago(3), title: 'CI', event: 'schedule', jobs: [{}] });
  repo.run({ time: ago(2), pullRequest: repo.pullRequest({ branch: 'faster' }), jobs: [{ output: ERROR }] });
  const checkout = new Repository();
  checkout.commit('Start', { 'a.js': '' });
  checkout.git('checkout', '--quiet', '-b', 'faster');
  checkout.git('remote', 'add', 'origin', 'git@github.com:acme/web.git');
  expect(await project.run([], { cwd: checkout.folder })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Branch faster: 1 of 1 job failed\n\nYOURS TO FIX/),
  });
  expect(await project.json('issues')).toMatchObject([{ state: 'open' }]);
});

it("takes a webhook's job from a server that has only logs, but not with a token that sees nothing", async () => {
  const { project, fake, repo } = await projectAt(GitHubServer);
  lacking(fake, /^(?!.*acme\/web.*\/logs$)/);
  const server = await running(project);
  const [seen, hidden] = [repo, fake.repo('acme/private')].map((each) => each.run({ jobs: [{ output: ERROR }] }));
  for (const { jobs } of [seen, hidden]) await server.deliver(fake, jobs[0]);
  await server.idle();
  expect(await server.get('/api/issues')).toMatchObject([{ repo: 'acme/web', title: ERROR }]);
  expect((await server.get('/api/queue')).deadLetters).toContainEqual(
    expect.objectContaining({ queue: 'collect', why: expect.stringContaining('acme/private') }),
  );
});

it('reads past a run whose jobs cannot be listed, and comes back to it', async () => {
  const { project, fake, repo } = await projectAt(GitHubServer);
  const runs = [9, 8, 7, 6, 5, 4, 3].map((hours) => repo.run({ time: ago(hours), jobs: [{ output: ERROR }] }));
  fake.fail({ path: new RegExp(`${runs[6].id}/jobs`), times: 3 });
  fake.fail({ path: new RegExp(`${runs[5].id}/jobs`), status: 404 });
  const { status, rows } = await project.run(['triage', repo.source, '--json']);
  expect([status, rows.length]).toEqual([1, 5]);
  expect(await project.json('triage', repo.source)).toHaveLength(7);
});

it('keeps apart two providers with one repository name', async () => {
  const { project, repo } = await projectAt(GitHubServer);
  const gitlab = await GitLabServer.start();
  onTestFinished(() => gitlab.close());
  Object.assign(project.env, gitlab.env);
  const repos = [repo, gitlab.repo('acme/web')];
  for (const each of repos) each.run({ pullRequest: 1, jobs: [{ id: 7, output: `${ERROR} at ${each.provider}` }] });
  for (const _ of [1, 2])
    expect(await project.json('triage', ...repos.map(({ source }) => source), '--comment')).toMatchObject([
      { repo: 'acme/web' },
      { repo: 'gitlab:acme/web' },
    ]);
  for (const { provider, requests } of repos)
    expect(requests[0].comments).toMatchObject([{ body: expect.stringContaining(`at ${provider}`) }]);
});
