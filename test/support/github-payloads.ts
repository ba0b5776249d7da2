import { hashOf, iso } from './fake-repo.ts';

// Only the fields that matter. `github-schemas.ts` checks them, and adds the rest of what GitHub requires.

const CONCLUSIONS = { passed: 'success', failed: 'failure', running: null };
const conclusionOf = (status) => (status in CONCLUSIONS ? CONCLUSIONS[status] : status);
const stateOf = (status) => ({
  status: status === 'running' ? 'in_progress' : 'completed',
  conclusion: conclusionOf(status),
});

export const userJson = (login) => ({ login, id: 1, type: login.endsWith('[bot]') ? 'Bot' : 'User' });

export function repoJson(repo, fork) {
  const [owner, name] = repo.name.split('/');
  return {
    id: fork ? repo.id + 1_000_000 : repo.id,
    name,
    full_name: `${fork ?? owner}/${name}`,
    owner: userJson(fork ?? owner),
  };
}

export const workflowJson = (name) => ({
  id: Number.parseInt(hashOf(name).slice(0, 7), 16),
  name,
  path: `.github/workflows/${name.toLowerCase().replace(/\W+/g, '-')}.yml`,
});

export const labelOf = ({ repo, fork, branch }) => `${fork ?? repo.name.split('/')[0]}:${branch}`;

export function runJson(run) {
  const { repo, request } = run;
  const workflow = workflowJson(run.workflow);
  const listed = repo.requests.filter(
    (each) => each.isOpen && !each.fork && !request?.fork && each.branch === run.branch,
  );
  return {
    id: run.id,
    name: run.title ?? run.workflow,
    display_title: run.title ?? 'A change',
    workflow_id: workflow.id,
    path: workflow.path,
    event: run.event ?? (request ? 'pull_request' : 'push'),
    ...stateOf(run.outcome),
    run_attempt: run.attempt,
    head_branch: run.branch,
    head_sha: run.commit,
    created_at: iso(run.time),
    run_started_at: iso(run.started),
    updated_at: iso(run.updated),
    repository: repoJson(repo),
    head_repository: repoJson(repo, request?.fork),
    pull_requests: listed.map(({ number, branch, commit }) => ({
      number,
      head: { ref: branch, sha: commit, repo: { id: repo.id } },
      base: { ref: repo.defaultBranch, repo: { id: repo.id } },
    })),
  };
}

export function jobJson(job) {
  const { run, status, time } = job;
  const steps = job.steps ?? [{ name: 'Run make test', seconds: job.seconds }];
  let clock = time;
  return {
    id: job.id,
    run_id: run.id,
    run_attempt: job.attempt,
    name: job.name,
    workflow_name: run.title ?? run.workflow,
    head_branch: run.branch,
    head_sha: run.commit,
    ...stateOf(status),
    created_at: iso(job.created ?? time),
    started_at: iso(time),
    completed_at: status === 'running' ? null : iso(time + job.seconds * 1000),
    steps: steps.map(({ name, seconds }, index) => {
      const started = clock;
      clock += seconds * 1000;
      return { name, number: index + 1, ...stateOf(status), started_at: iso(started), completed_at: iso(clock) };
    }),
  };
}

export function pullJson(request) {
  const { repo, number, isOpen, branch, commit, fork } = request;
  return {
    number,
    state: isOpen ? 'open' : 'closed',
    created_at: iso(request.time ?? 1000),
    closed_at: isOpen ? null : iso(request.closed ?? Date.now()),
    head: { ref: branch, label: labelOf(request), sha: commit, repo: repoJson(repo, fork) },
    base: { ref: repo.defaultBranch, repo: repoJson(repo) },
  };
}

export const commitJson = ({ hash, subject, time, parents }) => ({
  sha: hash,
  commit: { message: `${subject}\n\nWhy it was done.`, committer: { date: iso(time) } },
  parents: parents.map((sha) => ({ sha })),
});

export const commentJson = ({ id, body, author }) => ({ id, body, user: userJson(author) });
