import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { hashOf } from '../support/fake-repo.ts';
import { GitHubServer } from '../support/github-server.ts';
import { ago, projectAt } from '../support/service.ts';

const BROKEN = 'TypeError: taxRate is not a function';
const OWN = "error: 'total' is never used";
const REQUEST = 'https://github.com/acme/web/pull/1';
const urlOf = (run) => `https://github.com/acme/web/actions/runs/${run.id}`;
const headings = ({ comments }) => comments.map(({ body }) => /### (.*)/.exec(body)[1]);

describe('an answer', () => {
  it('is never green while a job could not be read', async () => {
    const { project, fake, repo } = await projectAt(GitHubServer);
    repo.run({ time: ago(9), jobs: [{ output: BROKEN }, { name: 'lint' }] });
    const pullRequest = repo.pullRequest();
    const lint = repo.run({ pullRequest, workflow: 'Lint', jobs: [{ name: 'style', output: OWN }, { name: 'types' }] });
    const test = repo.run({ pullRequest, jobs: [{ output: BROKEN }] });
    fake.fail({ path: new RegExp(`${lint.jobs[0].id}/logs`), times: 9 });
    const env = { GITHUB_STEP_SUMMARY: join(project.folder, 'summary.md') };
    const whole = await project.run(['triage', repo.source, '--workflow', 'Lint', '--summary'], { env });
    const pasted = await project.run(['triage', urlOf(lint), '--summary'], { env });
    for (const said of [whole.stdout, pasted.stdout, readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')]) {
      expect(said).toContain('could not be read');
      expect(said).not.toMatch(/no failures/i);
    }
    await project.run(['triage', urlOf(test), '--comment']);
    expect(headings(pullRequest)).toEqual(['May be your change']);
    await project.run(['triage', urlOf(test), '--comment']);
    expect(pullRequest.comments).toMatchObject([{ body: expect.stringContaining('never used') }]);
    expect(pullRequest.comments[0].body).not.toContain('could not be read');
  });

  it("is about a request's latest commit, and says when more may come", async () => {
    const { project, repo } = await projectAt(GitHubServer);
    repo.run({ time: ago(9), jobs: [{ output: BROKEN }, { name: 'lint' }] });
    const pullRequest = repo.pullRequest();
    const push = (hours, jobs) =>
      repo.run({ time: ago(hours), pullRequest: Object.assign(pullRequest, { commit: hashOf(hours) }), jobs });
    const old = push(5, [{ name: 'lint', output: OWN }]);
    const latest = push(4, [{ output: BROKEN }, { name: 'lint', status: 'running' }]);
    await project.json('triage', urlOf(old), '--comment');
    expect(headings(pullRequest)).toEqual(['Not your change, so far']);
    latest.jobs[1].status = 'passed';
    await project.json('triage', REQUEST, '--comment');
    expect(headings(pullRequest)).toEqual(['Not your change']);
    const [job] = push(0.1, [{ status: 'running', logStatus: 404 }]).jobs;
    expect((await project.run(['triage', REQUEST])).stdout).toBe(
      'Pull request 1: no job has finished, and CI is still running\n',
    );
    job.status = 'cancelled';
    expect((await project.run(['triage', REQUEST, '--comment'])).stdout).toContain('some jobs were cancelled');
    expect(headings(pullRequest)).toEqual(['No failures, so far']);
  });

  it('lets no pass of the same name hide a failure', async () => {
    const { project, repo } = await projectAt(GitHubServer);
    const [branch, commit, time] = ['faster', hashOf(1), ago(3)];
    // This ran before the request was opened.
    const jobs = [{ name: 'lint', output: OWN }, { name: 'lint', time: time + 2000 }, { time: ago(1) }];
    repo.run({ time, branch, commit, jobs });
    await project.json('triage', repo.source);
    repo.run({ time: ago(2), pullRequest: repo.pullRequest({ branch, commit }), jobs: [{ output: BROKEN }] });
    repo.run({ time: ago(1), pullRequest: 1, event: 'push', jobs: [{}] });
    expect((await project.run(['triage', REQUEST])).stdout).toMatch(/^Pull request 1: 2 of 4 jobs failed/);
  });

  it('to an old run goes by the default branch as it was then', async () => {
    const { project, repo } = await projectAt(GitHubServer);
    await project.json('triage', urlOf(repo.run({ time: ago(300), jobs: [{ output: BROKEN }] })));
    repo.run({ time: ago(290), jobs: [{}] });
    const run = repo.run({ time: ago(100), pullRequest: 1, jobs: [{ output: BROKEN }] });
    for (let more = 0; more < 100; more++) {
      repo.run({ time: ago(200), workflow: 'Nightly' });
      repo.run({ time: ago(50) });
    }
    expect((await project.json('triage', urlOf(run))).at(-1).blame).toBe('change');
  });
});
