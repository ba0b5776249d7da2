import { createHmac, generateKeyPairSync, randomUUID, verify } from 'node:crypto';
import { FakeProvider, found, Refused } from './fake-provider.ts';
import { FakeRun, iso } from './fake-repo.ts';
import {
  commentJson,
  commitJson,
  jobJson,
  labelOf,
  pullJson,
  repoJson,
  runJson,
  userJson,
  workflowJson,
} from './github-payloads.ts';
import { conformReply, conformWebhook } from './github-schemas.ts';

const R = '/repos/{owner}/{repo}';
const APP_TOKEN = 'fake-installation-token';

const runIn = ({ params }, repo) => found(repo.runs.find(({ id }) => id === Number(params.run_id)));
const jobIn = ({ params }, repo) => found(repo.jobs.get(Number(params.job_id ?? params.check_run_id)));
const requestIn = ({ params }, repo) =>
  found(repo.requests.find(({ number }) => number === Number(params.pull_number ?? params.issue_number)));

/** `await GitHubServer.start({ validate, token, secret })`. See `FakeProvider` for its records and switches. */
export class GitHubServer extends FakeProvider {
  provider = 'github';
  /** Whose the token is. One that ends in `[bot]` is refused `/user`, as Actions' own token is. */
  login = 'culprit-user';
  resultCap = 1000;
  #appKeys;

  get env() {
    return { GITHUB_API_URL: this.url, GITHUB_TOKEN: this.token };
  }

  /** For an app that is installed on every repository. */
  get appEnv() {
    this.#appKeys ??= generateKeyPairSync('rsa', { modulusLength: 2048 });
    const key = this.#appKeys.privateKey.export({ type: 'pkcs1', format: 'pem' });
    return { GITHUB_API_URL: this.url, GITHUB_APP_ID: '7', GITHUB_APP_PRIVATE_KEY: key };
  }

  /** The signed `{ headers, body }` that tells of a job's or run's end, or of a request being closed or reopened. */
  webhook(subject, { secret = this.secret, delivery = randomUUID(), form = false } = {}) {
    const repo = subject.repo ?? subject.run.repo;
    const [event, news] =
      subject instanceof FakeRun
        ? ['workflow_run', { action: 'completed', workflow_run: runJson(subject) }]
        : subject.run
          ? ['workflow_job', { action: 'completed', workflow_job: jobJson(subject) }]
          : [
              'pull_request',
              {
                action: subject.isOpen ? 'reopened' : 'closed',
                number: subject.number,
                pull_request: pullJson(subject),
              },
            ];
    const payload = {
      ...news,
      repository: { ...repoJson(repo), default_branch: repo.defaultBranch },
      sender: userJson('someone'),
    };
    const json = JSON.stringify(this.validate ? conformWebhook(event, payload) : payload);
    const body = Buffer.from(form ? String(new URLSearchParams({ payload: json })) : json);
    const headers = new Headers({
      'content-type': form ? 'application/x-www-form-urlencoded' : 'application/json',
      'x-github-event': event,
      'x-github-delivery': delivery,
      'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
    });
    return { headers, body };
  }

  limitHeaders() {
    const { limit, remaining, reset } = this.rateLimit;
    return {
      'x-ratelimit-limit': limit,
      'x-ratelimit-remaining': remaining,
      'x-ratelimit-reset': Math.ceil(reset / 1000),
    };
  }

  limitRefusal() {
    return new Refused(403, 'API rate limit exceeded');
  }

  answer(call, needs, handle) {
    const { token, params, method, route } = call;
    const isValid = needs === 'app' ? this.#isAppJwt(token) : [undefined, this.token, APP_TOKEN].includes(token);
    if (!isValid) throw new Refused(401, 'Bad credentials');
    const repo = params.repo && found(this.findRepo(`${params.owner}/${params.repo}`));
    if (!token && repo) found(repo.isPublic);
    if (!token && (!repo || method !== 'GET')) throw new Refused(401, 'Requires authentication');
    if (!token && route.endsWith('/logs')) throw new Refused(403, 'Must have admin rights to Repository.');
    if (this.denied.has(needs)) throw new Refused(403, 'Resource not accessible by personal access token');
    const reply = handle(call, repo);
    return this.validate && route !== '/graphql'
      ? { ...reply, json: conformReply(call, reply.status ?? 200, reply.json) }
      : reply;
  }

  routes() {
    return [...this.#accountRoutes(), ...this.#actionsRoutes(), ...this.#requestRoutes(), ...this.#commitRoutes()];
  }

  #isAppJwt(token = '') {
    const [header, claims, signature = ''] = token.split('.');
    return (
      this.#appKeys &&
      verify('sha256', Buffer.from(`${header}.${claims}`), this.#appKeys.publicKey, Buffer.from(signature, 'base64url'))
    );
  }

  #loginOf({ token }) {
    return token === APP_TOKEN ? 'culprit-app[bot]' : this.login;
  }

  #accountRoutes() {
    const user = (call) => {
      if (this.#loginOf(call).endsWith('[bot]')) throw new Refused(403, 'Resource not accessible by integration');
      return { json: userJson(this.login) };
    };
    const appToken = () => ({ status: 201, json: { token: APP_TOKEN, expires_at: iso(Date.now() + 3_600_000) } });
    return [
      ['GET /user', '', user],
      ['POST /graphql', '', (call) => ({ json: { data: { viewer: { login: this.#loginOf(call) } } } })],
      [`GET ${R}/installation`, 'app', () => ({ json: { id: 42 } })],
      ['POST /app/installations/{installation_id}/access_tokens', 'app', appToken],
      [`GET ${R}`, '', (_, repo) => ({ json: { ...repoJson(repo), default_branch: repo.defaultBranch } })],
    ];
  }

  #counted(call, key, items, toJson, cap = Infinity) {
    return this.page(call, items.slice(0, cap), (page) => ({
      total_count: items.length,
      [key]: page.map((item) => toJson(item)),
    }));
  }

  #listRuns(call, repo) {
    const { created, branch, head_sha: commit } = call.query;
    const [from = 0, to = Infinity] = created?.replace('>=', '').split('..').map(Date.parse) ?? [];
    const runs = repo.runs
      .filter(
        (run) =>
          run.time >= from &&
          run.time <= to &&
          (branch ?? run.branch) === run.branch &&
          (commit ?? run.commit) === run.commit,
      )
      .filter((run) => !call.params.workflow_id || workflowJson(run.workflow).id === Number(call.params.workflow_id))
      .sort((a, b) => b.time - a.time || b.id - a.id);
    return this.#counted(call, 'workflow_runs', runs, runJson, created || branch || commit ? this.resultCap : Infinity);
  }

  #actionsRoutes() {
    const workflows = (call, repo) =>
      this.#counted(call, 'workflows', [...new Set(repo.runs.map((run) => run.workflow))], workflowJson);
    const jobs = (call, repo) =>
      this.#counted(call, 'jobs', runIn(call, repo)[call.query.filter === 'all' ? 'jobs' : 'latestJobs'], jobJson);
    const log = (call, repo) => {
      const job = jobIn(call, repo);
      found(!job.logStatus, job.logStatus);
      return this.redirectTo(job.log);
    };
    const artifacts = (call, repo) =>
      this.#counted(call, 'artifacts', runIn(call, repo).artifacts, ({ id, name, bytes, expired, time }) => ({
        id,
        name,
        expired,
        size_in_bytes: bytes.length,
        created_at: iso(time),
      }));
    const artifact = ({ params }, repo) =>
      this.redirectTo(
        found(repo.runs.flatMap((run) => run.artifacts).find(({ id }) => id === Number(params.artifact_id))).bytes,
      );
    const annotations = (call, repo) => ({
      json: (jobIn(call, repo).annotations ?? []).map((message) => ({ message })),
    });
    const rerun = (call, repo) => {
      const run = runIn(call, repo);
      if (run.outcome === 'running') throw new Refused(403, 'This workflow is already running');
      this.reruns.push(String(run.id));
      return { status: 201, json: {} };
    };
    return [
      [`GET ${R}/actions/workflows`, 'actions:read', workflows],
      [`GET ${R}/actions/workflows/{workflow_id}/runs`, 'actions:read', (call, repo) => this.#listRuns(call, repo)],
      [`GET ${R}/actions/runs`, 'actions:read', (call, repo) => this.#listRuns(call, repo)],
      [`GET ${R}/actions/runs/{run_id}`, 'actions:read', (call, repo) => ({ json: runJson(runIn(call, repo)) })],
      [`GET ${R}/actions/runs/{run_id}/jobs`, 'actions:read', jobs],
      [`GET ${R}/actions/runs/{run_id}/artifacts`, 'actions:read', artifacts],
      [`GET ${R}/actions/artifacts/{artifact_id}/{archive_format}`, 'actions:read', artifact],
      [`GET ${R}/actions/jobs/{job_id}`, 'actions:read', (call, repo) => ({ json: jobJson(jobIn(call, repo)) })],
      [`GET ${R}/actions/jobs/{job_id}/logs`, 'actions:read', log],
      [`GET ${R}/check-runs/{check_run_id}/annotations`, 'checks:read', annotations],
      [`POST ${R}/actions/runs/{run_id}/rerun-failed-jobs`, 'actions:write', rerun],
    ];
  }

  #requestRoutes() {
    const list = (call, repo) => {
      const { head, state } = call.query;
      const wanted = repo.requests.filter(
        (each) => (!head || labelOf(each) === head) && (state === 'all' || each.isOpen),
      );
      return this.page(call, wanted.toReversed().map(pullJson));
    };
    const add = (call, repo) => ({
      status: 201,
      json: commentJson(this.addComment(requestIn(call, repo), call.body.body, this.#loginOf(call))),
    });
    const edit = ({ params, body }) => {
      const comment = found(this.comments.find(({ id }) => id === Number(params.comment_id)));
      return { json: commentJson(Object.assign(comment, { body: body.body, edits: comment.edits + 1 })) };
    };
    const comments = (call, repo) => this.page(call, requestIn(call, repo).comments.map(commentJson));
    return [
      [`GET ${R}/pulls`, 'pull_requests:read', list],
      [
        `POST ${R}/pulls`,
        'pull_requests:write',
        ({ body }, repo) => ({ status: 201, json: pullJson(repo.pullRequest({ branch: body.head, sent: body })) }),
      ],
      [
        `GET ${R}/pulls/{pull_number}`,
        'pull_requests:read',
        (call, repo) => ({ json: pullJson(requestIn(call, repo)) }),
      ],
      [`GET ${R}/issues/{issue_number}/comments`, 'pull_requests:read', comments],
      [`POST ${R}/issues/{issue_number}/comments`, 'pull_requests:write', add],
      [`PATCH ${R}/issues/comments/{comment_id}`, 'pull_requests:write', edit],
    ];
  }

  #commitRoutes() {
    const commit = ({ params }, repo) => {
      const known = found(repo.findCommit(params.ref), 422);
      return {
        json: {
          ...commitJson(known),
          files: Object.entries(known.files).map(([filename, patch]) => ({ filename, patch })),
        },
      };
    };
    const compare = ({ params, query }, repo) => {
      const [base, head] = params.basehead.split('...').map((name) => found(repo.findCommit(name)));
      const [ahead, behind] = [repo.between(base, head), repo.between(head, base)];
      const status = ['identical', 'ahead', 'behind', 'diverged'][
        Math.sign(ahead.length) + 2 * Math.sign(behind.length)
      ];
      const commits = query.page
        ? ahead.slice((query.page - 1) * query.per_page, query.page * query.per_page)
        : ahead.slice(-250);
      return { json: { status, total_commits: ahead.length, commits: commits.map(commitJson) } };
    };
    return [
      [`GET ${R}/commits/{ref}`, 'contents:read', commit],
      [`GET ${R}/compare/{basehead}`, 'contents:read', compare],
    ];
  }
}
