import { createHmac, randomUUID } from 'node:crypto';
import { FakeProvider, found, Refused } from './fake-provider.ts';
import { FakeRun, iso } from './fake-repo.ts';

const P = '/projects/{project}';
const OWN_USER = 'culprit-user';
const STATUSES = { passed: 'success', cancelled: 'canceled', startup_failure: 'failed' };

const statusOf = (status) => STATUSES[status] ?? status;
const refOf = (run) =>
  run.request && run.event !== 'push'
    ? `refs/merge-requests/${run.request.number}/${run.merged ? 'merge' : 'head'}`
    : run.branch;
const runIn = ({ params }, repo) => found(repo.runs.find(({ id }) => id === Number(params.pipeline)));
const jobIn = ({ params }, repo) => found(repo.jobs.get(Number(params.job)));
const requestIn = ({ params }, repo) => found(repo.requests.find(({ number }) => number === Number(params.iid)));

const pipelineJson = (run) => ({
  id: run.id,
  project_id: run.repo.id,
  name: run.workflow,
  ref: refOf(run),
  sha: run.commit,
  status: statusOf(run.outcome),
  source: run.parent ? 'parent_pipeline' : (run.event ?? (run.request ? 'merge_request_event' : 'push')),
  created_at: iso(run.time),
  updated_at: iso(run.updated),
});

const jobJson = (job) => ({
  id: job.id,
  name: job.name,
  status: statusOf(job.status),
  allow_failure: job.allowFailure ?? false,
  ...(job.status === 'failed' && { failure_reason: job.failureReason ?? 'script_failure' }),
  created_at: iso(job.run.time),
  started_at: job.seconds ? iso(job.time) : null,
  finished_at: job.status === 'running' ? null : iso(job.time + job.seconds * 1000),
  erased_at: job.erased ? iso(Date.now()) : null,
  pipeline: pipelineJson(job.run),
});

const bridgeJson = (child) => ({
  ...jobJson({
    id: child.id + 1_000_000,
    name: child.trigger ?? 'trigger',
    status: child.outcome,
    time: child.time,
    seconds: 1,
    run: child.parent,
  }),
  downstream_pipeline: pipelineJson(child),
});

const requestJson = ({ repo, number, isOpen, branch, commit, fork }) => ({
  iid: number,
  state: isOpen ? 'opened' : 'closed',
  sha: commit,
  source_branch: branch,
  source_project_id: fork ? 77 : repo.id,
  target_project_id: repo.id,
});

const commitJson = ({ hash, subject, time, parents }) => ({
  id: hash,
  title: subject,
  committed_date: iso(time),
  parent_ids: parents,
});
const userJson = (username) => ({ id: username === OWN_USER ? 1 : 2, username });
const noteJson = ({ id, body, author }) => ({ id, body, author: userJson(author) });

function jobHook(job) {
  const { pipeline, ...fields } = jobJson(job);
  const hookTime = (time) => time?.replace('T', ' ').replace('Z', ' UTC') ?? null;
  return {
    object_kind: 'build',
    ref: pipeline.ref,
    sha: pipeline.sha,
    pipeline_id: pipeline.id,
    build_id: fields.id,
    build_name: fields.name,
    build_status: fields.status,
    build_allow_failure: fields.allow_failure,
    build_failure_reason: fields.failure_reason ?? 'unknown_failure',
    build_created_at: hookTime(fields.created_at),
    build_started_at: hookTime(fields.started_at),
    build_finished_at: hookTime(fields.finished_at),
  };
}

/** `await GitLabServer.start({ token, secret })`. See `FakeProvider` for its records and switches. */
export class GitLabServer extends FakeProvider {
  provider = 'gitlab';
  /** Otherwise it serves logs itself. */
  logsInStorage = true;

  get env() {
    return { GITLAB_URL: this.url, GITLAB_TOKEN: this.token };
  }

  /** The `{ headers, body }` for a job, run or request: with the plain secret, or signed as sent at `signedAt`. */
  webhook(subject, { secret = this.secret, delivery = randomUUID(), signedAt } = {}) {
    const repo = subject.repo ?? subject.run.repo;
    const [event, news] =
      subject instanceof FakeRun
        ? ['Pipeline', { object_kind: 'pipeline', object_attributes: pipelineJson(subject) }]
        : subject.run
          ? ['Job', jobHook(subject)]
          : [
              'Merge Request',
              {
                object_kind: 'merge_request',
                object_attributes: { ...requestJson(subject), action: subject.isOpen ? 'reopen' : 'close' },
              },
            ];
    const body = Buffer.from(JSON.stringify({ ...news, project: { id: repo.id, path_with_namespace: repo.name } }));
    const headers = new Headers({
      'content-type': 'application/json',
      'x-gitlab-event': `${event} Hook`,
      'webhook-id': delivery,
      'idempotency-key': delivery,
    });
    if (signedAt) {
      const seconds = Math.floor(signedAt / 1000);
      const signer = createHmac('sha256', Buffer.from(secret.replace('whsec_', ''), 'base64'));
      headers.set('webhook-timestamp', String(seconds));
      headers.set('webhook-signature', `v1,${signer.update(`${delivery}.${seconds}.${body}`).digest('base64')}`);
    } else headers.set('x-gitlab-token', secret);
    return { headers, body };
  }

  limitHeaders() {
    const { limit, remaining, reset } = this.rateLimit;
    return { 'ratelimit-limit': limit, 'ratelimit-remaining': remaining, 'ratelimit-reset': Math.ceil(reset / 1000) };
  }

  limitRefusal() {
    return new Refused(429, 'Retry later', { 'retry-after': Math.ceil((this.rateLimit.reset - Date.now()) / 1000) });
  }

  answer(call, needs, handle) {
    const { token, params } = call;
    if (token ? token !== this.token : needs === 'api') throw new Refused(401, '401 Unauthorized');
    if (this.denied.has(needs)) throw new Refused(403, 'insufficient_scope');
    const repo = params.project && found(this.findRepo(params.project));
    found(token || repo.isPublic);
    return handle(call, repo);
  }

  routes() {
    const project = (_, repo) => ({
      json: { id: repo.id, path_with_namespace: repo.name, default_branch: repo.defaultBranch },
    });
    return [
      ['GET /user', 'api', () => ({ json: userJson(OWN_USER) })],
      [`GET ${P}`, 'read_api', project],
      ...this.#pipelineRoutes(),
      ...this.#requestRoutes(),
      ...this.#commitRoutes(),
    ];
  }

  #pipelines(call, runs) {
    return this.page(
      call,
      runs.toSorted((a, b) => b.time - a.time || b.id - a.id),
      (page) => page.map(pipelineJson),
    );
  }

  #pipelineRoutes() {
    const list = (call, repo) => {
      const { ref, sha, source, updated_after: after } = call.query;
      const matches = (run) =>
        (source === 'parent_pipeline') === Boolean(run.parent) &&
        (!ref || refOf(run) === ref) &&
        (!sha || run.commit === sha) &&
        (!after || run.updated >= Date.parse(after));
      return this.#pipelines(call, repo.runs.filter(matches));
    };
    const one = (call, repo) => {
      const run = runIn(call, repo);
      return {
        json: {
          ...pipelineJson(run),
          yaml_errors: run.status === 'startup_failure' ? 'jobs:test config contains unknown keys: scrpt' : null,
        },
      };
    };
    const jobs = (call, repo) =>
      this.page(call, runIn(call, repo)[call.query.include_retried ? 'jobs' : 'latestJobs'].toReversed(), (page) =>
        page.map(jobJson),
      );
    const trace = (call, repo) => {
      const job = jobIn(call, repo);
      found(!job.logStatus, job.logStatus);
      if (job.erased || !job.log) return {};
      return this.logsInStorage ? this.redirectTo(job.log) : { raw: job.log };
    };
    const suites = (toJson) => (call, repo) => ({
      json: {
        test_suites: runIn(call, repo)
          .latestJobs.filter((job) => job.tests)
          .map(toJson),
      },
    });
    const retry = (call, repo) => {
      const run = runIn(call, repo);
      this.reruns.push(String(run.id));
      return { status: 201, json: pipelineJson(run) };
    };
    return [
      [`GET ${P}/pipelines`, 'read_api', list],
      [`GET ${P}/pipelines/{pipeline}`, 'read_api', one],
      [`GET ${P}/pipelines/{pipeline}/jobs`, 'read_api', jobs],
      [
        `GET ${P}/pipelines/{pipeline}/bridges`,
        'read_api',
        (call, repo) => this.page(call, runIn(call, repo).children.map(bridgeJson)),
      ],
      [
        `GET ${P}/pipelines/{pipeline}/test_report_summary`,
        'read_api',
        suites(({ name, id }) => ({ name, build_ids: [id] })),
      ],
      [
        `GET ${P}/pipelines/{pipeline}/test_report`,
        'read_api',
        suites(({ name, tests }) => ({ name, test_cases: tests })),
      ],
      [`POST ${P}/pipelines/{pipeline}/retry`, 'api', retry],
      [`GET ${P}/jobs/{job}`, 'read_api', (call, repo) => ({ json: jobJson(jobIn(call, repo)) })],
      [`GET ${P}/jobs/{job}/trace`, 'read_api', trace],
    ];
  }

  #requestRoutes() {
    const list = (call, repo) => {
      const { state, source_branch: branch } = call.query;
      const numbers = call.search.getAll('iids[]').map(Number);
      const matches = (each) =>
        (!state || each.isOpen) &&
        (!branch || each.branch === branch) &&
        (numbers.length === 0 || numbers.includes(each.number));
      return this.page(call, repo.requests.filter(matches).map(requestJson));
    };
    const pipelines = (call, repo) =>
      this.#pipelines(
        call,
        repo.runs.filter((run) => !run.parent && run.request === requestIn(call, repo)),
      );
    const add = (call, repo) => ({
      status: 201,
      json: noteJson(this.addComment(requestIn(call, repo), call.body.body, OWN_USER)),
    });
    const edit = (call, repo) => {
      const note = found(requestIn(call, repo).comments.find(({ id }) => id === Number(call.params.note)));
      return { json: noteJson(Object.assign(note, { body: call.body.body, edits: note.edits + 1 })) };
    };
    return [
      [`GET ${P}/merge_requests`, 'read_api', list],
      [
        `POST ${P}/merge_requests`,
        'api',
        ({ body }, repo) => ({
          status: 201,
          json: requestJson(repo.pullRequest({ branch: body.source_branch, sent: body })),
        }),
      ],
      [`GET ${P}/merge_requests/{iid}`, 'read_api', (call, repo) => ({ json: requestJson(requestIn(call, repo)) })],
      [`GET ${P}/merge_requests/{iid}/pipelines`, 'read_api', pipelines],
      [
        `GET ${P}/merge_requests/{iid}/notes`,
        'read_api',
        (call, repo) => this.page(call, requestIn(call, repo).comments.map(noteJson)),
      ],
      [`POST ${P}/merge_requests/{iid}/notes`, 'api', add],
      [`PUT ${P}/merge_requests/{iid}/notes/{note}`, 'api', edit],
    ];
  }

  #commitRoutes() {
    const commitIn = ({ params }, repo) => found(repo.findCommit(params.sha));
    const diff = (call, repo) =>
      this.page(
        call,
        Object.entries(commitIn(call, repo).files).map(([path, patch]) => ({ new_path: path, diff: patch })),
      );
    const compare = ({ query }, repo) => ({
      json: {
        commits: repo.between(found(repo.findCommit(query.from)), found(repo.findCommit(query.to))).map(commitJson),
      },
    });
    const mergeBase = ({ search }, repo) => {
      const [one, other] = search.getAll('refs[]').map((name) => repo.historyOf(found(repo.findCommit(name), 400)));
      return { json: commitJson(found(one.findLast((commit) => other.includes(commit)))) };
    };
    return [
      [`GET ${P}/repository/commits/{sha}`, 'read_api', (call, repo) => ({ json: commitJson(commitIn(call, repo)) })],
      [`GET ${P}/repository/commits/{sha}/diff`, 'read_api', diff],
      [`GET ${P}/repository/compare`, 'read_api', compare],
      [`GET ${P}/repository/merge_base`, 'read_api', mergeBase],
    ];
  }
}
