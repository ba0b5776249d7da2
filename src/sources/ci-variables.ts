export type CiFields = Partial<
  Record<'repo' | 'job' | 'workflow' | 'run' | 'commit' | 'branch' | 'pullRequest', string>
>;

/** Each system by a variable that only it sets, and where it puts each field. The first that is set counts. */
const SYSTEMS: Record<string, CiFields> = {
  GITHUB_ACTIONS: {
    repo: 'GITHUB_REPOSITORY',
    job: 'GITHUB_JOB',
    workflow: 'GITHUB_WORKFLOW',
    run: 'GITHUB_RUN_ID',
    commit: 'GITHUB_SHA',
    branch: 'GITHUB_HEAD_REF GITHUB_REF_NAME',
    pullRequest: 'GITHUB_REF',
  },
  GITLAB_CI: {
    repo: 'CI_PROJECT_PATH',
    job: 'CI_JOB_NAME',
    run: 'CI_PIPELINE_ID',
    commit: 'CI_COMMIT_SHA',
    branch: 'CI_COMMIT_REF_NAME',
    pullRequest: 'CI_MERGE_REQUEST_IID',
  },
  BUILDKITE: {
    job: 'BUILDKITE_LABEL',
    workflow: 'BUILDKITE_PIPELINE_SLUG',
    run: 'BUILDKITE_BUILD_ID',
    commit: 'BUILDKITE_COMMIT',
    branch: 'BUILDKITE_BRANCH',
    pullRequest: 'BUILDKITE_PULL_REQUEST',
  },
  CIRCLECI: {
    job: 'CIRCLE_JOB',
    run: 'CIRCLE_WORKFLOW_ID',
    commit: 'CIRCLE_SHA1',
    branch: 'CIRCLE_BRANCH',
    pullRequest: 'CIRCLE_PULL_REQUEST',
  },
  // In a multibranch project JOB_NAME ends in the branch, so the stage names the job.
  JENKINS_URL: {
    job: 'STAGE_NAME JOB_NAME',
    run: 'BUILD_TAG',
    commit: 'GIT_COMMIT',
    branch: 'CHANGE_BRANCH BRANCH_NAME GIT_BRANCH',
    pullRequest: 'CHANGE_ID',
  },
};

/** What the CI system that this process runs in says of its job. */
export function fieldsFromCi(env = process.env): CiFields {
  const system = Object.entries(SYSTEMS).find(([mark]) => env[mark])?.[1] ?? {};
  const fields: CiFields = Object.fromEntries(
    Object.entries(system).map(([field, names]) => [
      field,
      names
        .split(' ')
        .map((name) => env[name])
        .find(Boolean),
    ]),
  );
  return {
    ...fields,
    // Buildkite writes "false" for no request, and "HEAD" for a commit that it has not looked up.
    pullRequest: /^(?:refs\/pull\/|https:.*\/pull\/)?(\d+)(?:\/merge)?$/.exec(fields.pullRequest ?? '')?.[1],
    commit: /^[0-9a-f]{7,}$/i.exec(fields.commit ?? '')?.[0],
    branch: fields.branch?.replace(/^origin\//, ''),
  };
}

/** Whether this process is in the last stage of that GitLab pipeline, which then runs on only for its sake. */
export const isLastStageOf = (run: string, env = process.env): boolean =>
  env.CI_JOB_STAGE === '.post' && env.CI_PIPELINE_ID === run;
