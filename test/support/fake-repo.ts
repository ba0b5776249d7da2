import { createHash } from 'node:crypto';
import { githubLog } from './logs.ts';

let lastId = 1000;
export const nextId = () => ++lastId;

export const hashOf = (text) => createHash('sha1').update(String(text)).digest('hex');

/** From epoch milliseconds or a date's text, down to the second. */
const timeOf = (time) => Math.floor(new Date(time).getTime() / 1000) * 1000;

export const iso = (time) => (time ? new Date(time).toISOString().replace('.000Z', 'Z') : null);

/** Wraps a script's output the way that GitLab's runner does. */
function gitlabLog(output, { exit = 1, step = 'make test', start = '2026-03-02T10:00:00Z' } = {}) {
  const section = (edge) => `\x1b[0Ksection_${edge}:${Date.parse(start) / 1000}:step_script\r\x1b[0K`;
  return [
    'Running with gitlab-runner 17.7.0 (3153ccc6)',
    `${section('start')}Executing "step_script" stage of the job script`,
    `\x1b[32;1m$ ${step}\x1b[0;m`,
    output.trimEnd(),
    `${section('end')}${exit ? `ERROR: Job failed: exit code ${exit}` : 'Job succeeded'}\n`,
  ].join('\n');
}

/** A workflow run or a pipeline. Its fields and its jobs' may be changed at any time. */
export class FakeRun {
  id = nextId();
  attempt = 1;
  jobs = [];
  artifacts = [];

  /**
   * - `pullRequest`: a request's number, or what `repo.pullRequest` gave; it supplies the branch and commit
   * - `status`: `running`, `skipped` or `startup_failure`; by default, what its latest jobs add up to
   * - GitHub: `event`, and `title` for a `run-name`. GitLab: `parent` and `trigger` for a child pipeline
   */
  constructor(repo, { jobs = [], pullRequest, time = Date.now() - 120_000, ...given }) {
    const request =
      typeof pullRequest === 'number'
        ? repo.pullRequest({ number: pullRequest })
        : (pullRequest ?? given.parent?.request);
    const { branch = repo.defaultBranch, commit = hashOf(this.id) } = given.parent ?? request ?? {};
    Object.assign(this, { repo, request, branch, commit, workflow: 'CI', time: timeOf(time), ...given });
    this.started = this.time;
    for (const job of jobs) this.job(job);
  }

  /**
   * A job with `output` has failed, unless its `status` (passed, failed, cancelled, skipped, running) says otherwise.
   * `log` is the whole text instead, and `logStatus` (404, 410) refuses it. GitHub: `annotations`, `steps`. GitLab:
   * `failureReason`, `allowFailure`, `erased`, and `tests` as its report has them.
   */
  job({ output, step, time = this.started, ...given } = {}) {
    const status = given.status ?? (output ? 'failed' : 'passed');
    const job = {
      id: nextId(),
      run: this,
      attempt: this.attempt,
      name: 'test',
      seconds: 30,
      ...given,
      status,
      time: timeOf(time),
    };
    const wrap = this.repo.provider === 'github' ? githubLog : gitlabLog;
    job.log ??= wrap(output ?? 'all good', { exit: status === 'failed' ? 1 : 0, step, start: iso(job.time) });
    this.jobs.push(job);
    this.repo.jobs.set(job.id, job);
    return job;
  }

  /** A new attempt that runs these jobs, and gives them. GitHub lists the others again, by default under new ids. */
  retry(jobs, { newIds = true, time = this.updated + 10_000 } = {}) {
    const before = this.latestJobs;
    this.attempt++;
    this.started = timeOf(time);
    const again = jobs.map((job) => this.job(job));
    const kept = before.filter(
      ({ name }) => this.repo.provider === 'github' && !again.some((job) => job.name === name),
    );
    for (const job of kept)
      this.job({ ...job, id: newIds ? nextId() : job.id, attempt: this.attempt, created: this.started });
    return again;
  }

  /** GitHub only. `bytes` is a zip or a bare file. It is uploaded as `job` ends, or at `time`. */
  artifact({ job, time = job.time + job.seconds * 1000 - 1000, ...given }) {
    this.artifacts.push({ id: nextId(), name: 'junit', expired: false, time, ...given });
  }

  get latestJobs() {
    return this.jobs.filter(
      (job) => !this.jobs.some((other) => other.name === job.name && other.attempt > job.attempt),
    );
  }

  get children() {
    return this.repo.runs.filter((run) => run.parent === this);
  }

  get updated() {
    return this.jobs.reduce((latest, job) => Math.max(latest, job.time + job.seconds * 1000), this.started);
  }

  get outcome() {
    const statuses = [
      ...this.latestJobs.filter((job) => !job.allowFailure).map((job) => job.status),
      ...(this.repo.provider === 'gitlab' ? this.children.map((child) => child.outcome) : []),
    ];
    return this.status ?? ['running', 'failed', 'cancelled'].find((status) => statuses.includes(status)) ?? 'passed';
  }
}

export class FakeRepo {
  id = nextId();
  runs = [];
  jobs = new Map();
  requests = [];
  commits = [];

  constructor(provider, name, { defaultBranch = 'main', isPublic = false } = {}) {
    Object.assign(this, { provider, name, defaultBranch, isPublic, source: `${provider}:${name}` });
  }

  run(options = {}) {
    const run = new FakeRun(this, options);
    this.runs.push(run);
    return run;
  }

  /** Adds a request, or changes the one of this number. `fork` is its owner's name. Set `isOpen` to close it. */
  pullRequest({ number = this.requests.length + 1, ...given } = {}) {
    const known = this.requests.find((request) => request.number === number);
    if (known) return Object.assign(known, given);
    const request = {
      repo: this,
      number,
      branch: `change-${number}`,
      commit: hashOf(nextId()),
      isOpen: true,
      comments: [],
      ...given,
    };
    this.requests.push(request);
    return request;
  }

  /** Adds a commit after the last one, or after `parents`, and gives its hash. `files` maps paths to patches. */
  commit(subject, files = {}, { hash = hashOf(nextId()), time = Date.now() - 3_600_000, parents } = {}) {
    this.commits.push({
      hash,
      subject,
      files,
      time: timeOf(time),
      parents: parents ?? this.commits.slice(-1).map((last) => last.hash),
    });
    return hash;
  }

  findCommit(name) {
    return name === this.defaultBranch ? this.commits.at(-1) : this.commits.find(({ hash }) => hash.startsWith(name));
  }

  /** A commit and its ancestors, oldest first. */
  historyOf(commit) {
    const reached = new Set([commit.hash]);
    for (const each of this.commits.toReversed())
      if (reached.has(each.hash)) for (const parent of each.parents) reached.add(parent);
    return this.commits.filter(({ hash }) => reached.has(hash));
  }

  between(from, to) {
    const before = new Set(this.historyOf(from));
    return this.historyOf(to).filter((commit) => !before.has(commit));
  }
}
