import { execFile, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { folderWith } from '../support/files.ts';
import { GitHubServer } from '../support/github-server.ts';
import { GitLabServer } from '../support/gitlab-server.ts';
import { ago, projectAt } from '../support/service.ts';

const read = (path) => readFileSync(path, 'utf8');
const action = parse(read('action.yml'));
const hasActionlint = !spawnSync('actionlint', ['-version']).error;

async function failedRequest(Server) {
  const { project, repo } = await projectAt(Server);
  const pullRequest = repo.pullRequest();
  repo.run({ time: ago(2), jobs: [{}] });
  const run = repo.run({ pullRequest, jobs: [{ output: 'TypeError: taxRate is not a function' }] });
  const bash = (script, env) =>
    promisify(execFile)('bash', ['-euo', 'pipefail', '-c', script], {
      cwd: project.folder,
      env: { ...process.env, ...project.env, ...env },
    });
  return { project, pullRequest, run, bash };
}

it.runIf(hasActionlint)('the action and its workflow pass actionlint', () => {
  // actionlint reads the steps of workflows only, so the action's are given to it as one.
  const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: 'string' }]));
  const steps = {
    on: { workflow_call: { inputs } },
    jobs: { a: { 'runs-on': 'ubuntu-latest', steps: action.runs.steps } },
  };
  const cwd = folderWith({
    '.git/HEAD': '',
    'action.yml': read('action.yml'),
    '.github/workflows/culprit.yml': read('deploy/github-workflow.yml'),
    '.github/workflows/steps.yml': stringify(steps),
  });
  expect(spawnSync('actionlint', { cwd, encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
});

it("the action's script answers a run", async () => {
  const { project, pullRequest, run, bash } = await failedRequest(GitHubServer);
  const summary = join(project.folder, 'summary.md');
  await bash(action.runs.steps.find(({ name }) => name === 'Triage').run, {
    GITHUB_ACTION_PATH: process.cwd(),
    GITHUB_REPOSITORY: 'acme/web',
    GITHUB_STEP_SUMMARY: summary,
    RUN_URL: `https://github.com/acme/web/actions/runs/${run.id}`,
    CULPRIT_COMMENT: 'true',
    CULPRIT_RERUN: action.inputs.rerun.default,
  });
  expect([read(summary), ...pullRequest.comments.map(({ body }) => body)]).toEqual(
    Array(2).fill(expect.stringContaining('Yours to fix')),
  );
});

it("the GitLab snippet's script answers the pipeline that it runs in", async () => {
  const { pullRequest, run, bash } = await failedRequest(GitLabServer);
  run.job({ name: 'culprit', status: 'running' });
  const script = parse(read('deploy/gitlab-ci.yml')).culprit.script.filter((line) => line.startsWith('node '));
  await bash(script.join('\n').replaceAll('/opt/culprit', process.cwd()), {
    CI_PIPELINE_URL: `https://gitlab.com/acme/web/-/pipelines/${run.id}`,
    CI_PROJECT_PATH: 'acme/web',
    CI_PIPELINE_ID: String(run.id),
    CI_JOB_STAGE: '.post',
  });
  expect(pullRequest.comments[0].body).not.toContain('still running');
  expect(pullRequest.comments).toMatchObject([{ body: expect.stringContaining('Yours to fix') }]);
});
