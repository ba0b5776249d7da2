import { beforeAll, describe, expect, it } from 'vitest';
import { Project } from '../support/cli.ts';
import { fixture } from '../support/files.ts';
import { githubLog } from '../support/logs.ts';

const tool = (name) => fixture(`tools/${name}.log`);
const MISSING = "Error: Cannot find module 'pg'";
const [A, B, C] = ['a', 'b', 'c'].map((digit) => digit.repeat(40));
const inRepo = (repo, jobs) => jobs.map((job) => ({ repo, ...job }));
const stopped = githubLog('working\n##[error]The operation was canceled.', { exit: 0 });

// Each story has a repository of its own, so that one run tells them all.
const STORIES = [
  ...inRepo('repeats', [
    { id: 'first', output: tool('jest.a1') },
    { id: 'again', output: tool('jest.a2') },
    { id: 'alike', output: tool('jest.b') },
    { id: 'beside', output: `${MISSING}\n${tool('jest.a1')}` },
    { id: 'silent-1', output: 'working' },
    { id: 'silent-2', output: 'working' },
    { id: 'no-log', status: 'failed', log: undefined },
  ]),
  { repo: 'elsewhere', id: 'other-repo', output: tool('jest.a1') },
  ...inRepo('baseline', [
    { status: 'passed', output: 'Error: metrics are off' },
    { id: 'routine-1', output: 'Error: metrics are off' },
    { id: 'routine-2', output: 'Error: metrics are off' },
  ]),
  ...inRepo('flaky', [
    { id: 'flake', commit: A, output: tool('mocha.a1') },
    { commit: A },
    { id: 'other-entry', job: 'test (windows)', commit: A, output: MISSING },
    { id: 'other-merge', branch: 'fix', pullRequest: 7, commit: B, base: A, output: tool('tsc.a1') },
    { branch: 'fix', pullRequest: 7, commit: B, base: C },
  ]),
  ...inRepo('main', [
    {},
    { id: 'on-branch', branch: 'tax', pullRequest: 3, output: tool('tsc.b') },
    { id: 'broke-main', output: MISSING },
    { id: 'inherited', branch: 'docs', output: MISSING },
    { id: 'inherited-and-own', branch: 'cart', output: `${MISSING}\n${tool('tsc.a1')}` },
    { branch: 'tax', pullRequest: 3 },
  ]),
  ...inRepo('network', [
    {
      id: 'registry',
      output: "fatal: unable to access 'https://example.com/a.git/': Could not resolve host: example.com",
    },
    { id: 'localhost', output: 'Error: connect ECONNREFUSED 127.0.0.1:5432' },
    { id: 'survived', output: 'curl: (28) Failed to connect to example.com port 443\nTypeError: cart is not iterable' },
    { id: 'go', output: 'go: example.com/a@v1.1.0: reading https://proxy.example.com/a.mod: 502 Bad Gateway' },
    { id: 'curl', step: 'curl -f https://example.com/a', output: 'curl: (22) The requested URL returned error: 503' },
    {
      id: 'pip',
      output:
        "WARNING: Retrying (Retry(total=0, read=None)) after 'Connection reset'\nERROR: No matching distribution found for a",
    },
    { id: 'disk', output: 'cp: error writing out.bin: No space left on device' },
  ]),
  ...inRepo('gates', [
    { id: 'cause', commit: A, output: MISSING },
    { id: 'stopped', commit: A, job: 'test (20)', text: stopped, hours: 0.01 },
    { id: 'gate', commit: A, job: 'all checks passed', step: 'exit 1', output: ' ', hours: 0.1 },
    { id: 'by-a-person', commit: B, status: 'cancelled', text: stopped },
  ]),
  ...inRepo('no-gates', [
    { id: 'lone', commit: B, output: 'Error: Spark: one or more jobs failed: OutOfMemory' },
    { id: 'sibling', commit: A, output: MISSING },
    { id: 'coverage', commit: A, job: 'coverage-gate', output: 'Coverage check failed: 61% is below 80%', hours: 0.1 },
    { id: 'quality', commit: A, job: 'quality-gate', output: 'QUALITY GATE STATUS: FAILED', hours: 0.1 },
    { id: 'smoke', commit: A, job: 'smoke-test-results', output: '3 endpoints returned 500', hours: 0.1 },
    { id: 'real-gate', commit: A, job: 'ci-status', output: 'lint: success\ntest: failure', hours: 0.1 },
    { id: 'other-workflow', commit: A, workflow: 'docs', job: 'pages', status: 'cancelled', text: stopped, hours: 0.1 },
  ]),
  ...inRepo('bases', [
    { commit: A },
    { commit: B, output: MISSING },
    { id: 'base-passed', branch: 'tax', pullRequest: 1, base: A, output: MISSING },
    { commit: C, output: tool('tsc.a1') },
    {},
    { id: 'base-failed', branch: 'cart', pullRequest: 2, base: C, output: tool('tsc.b') },
  ]),
];

describe('culprit triage', () => {
  const project = new Project();
  let manifest;
  let rows;
  let job;
  let issues;
  const issueOf = (id) => issues.find((issue) => issue.id === job[id].issues[0]);

  beforeAll(async () => {
    manifest = project.manifest(STORIES);
    rows = await project.json('triage', manifest);
    job = Object.fromEntries(rows.map((row) => [row.id, row]));
    issues = await project.json('issues');
  });

  it('links a repeat to the first job with its cause', () => {
    expect(job.first).toMatchObject({ verdict: 'new', sameAs: null, settledBy: 'rule' });
    expect(job.again).toMatchObject({ verdict: 'repeat', sameAs: 'first', issues: job.first.issues });
    expect(job.alike.verdict).toBe('new');
    expect(job['other-repo'].verdict).toBe('new');
  });

  it('calls a known failure beside a new one new, and links both', () => {
    expect(job.beside.verdict).toBe('new');
    expect(job.beside.issues).toEqual([expect.any(Number), job.first.issues[0]]);
    expect(issueOf('beside').title).toBe("Cannot find module 'pg'");
  });

  it('never ties jobs together by a generic or routine line', () => {
    for (const id of ['silent-2', 'routine-2'])
      expect(job[id]).toMatchObject({ verdict: 'new', note: 'No cause found' });
    expect(job['no-log'].note).toContain('the log is missing');
  });

  it('calls a job flaky only if the same job passed on the same code', () => {
    expect(job.flake.blame).toBe('flaky');
    expect(job['other-entry'].blame).not.toBe('flaky');
    expect(job['other-merge'].blame).not.toBe('flaky');
  });

  it('blames main only for what main shows too', () => {
    expect(job['on-branch'].blame).toBe('change');
    expect(job['broke-main'].blame).toBe('change');
    expect(job.inherited.blame).toBe('main');
    expect(job['inherited-and-own'].blame).not.toBe('main');
  });

  it("closes a pull request's own issue when it passes", () => {
    expect(issueOf('on-branch')).toMatchObject({ state: 'resolved', pullRequest: 3 });
    expect(issueOf('broke-main')).toMatchObject({ state: 'open', jobs: 3 });
  });

  it('blames infra for outside services and the runner, and not for localhost', () => {
    expect([job.registry.blame, job.disk.blame, job.localhost.blame]).toEqual(['infra', 'infra', 'unknown']);
  });

  it('links gates and fail-fast cancellations to their cause', () => {
    for (const id of ['stopped', 'gate'])
      expect(job[id]).toMatchObject({ verdict: 'repeat', sameAs: 'cause', issues: job.cause.issues });
    expect(issues.filter(({ repo }) => repo === 'gates')).toMatchObject([{ jobs: 1 }]);
    expect(job['by-a-person']).toBeUndefined();
  });

  it.each(['go', 'curl', 'pip'])('knows an outage as %s words it', (id) => expect(job[id].blame).toBe('infra'));

  it('does not blame infra for a network error that the job survived', () => {
    expect(job.survived).toMatchObject({ blame: 'unknown', title: 'TypeError: cart is not iterable' });
  });

  it('takes no job with a fault of its own for a gate', () => {
    for (const id of ['lone', 'coverage', 'quality', 'smoke'])
      expect(job[id]).toMatchObject({ id, verdict: 'new', knockOn: null });
    expect(job['real-gate']).toMatchObject({ knockOn: 'gate', sameAs: 'sibling' });
    expect(job['other-workflow']).toBeUndefined();
  });

  it("judges a pull request by its base, not by the default branch's other commits", () => {
    expect(job['base-passed'].blame).not.toBe('main');
    expect(job['base-failed'].blame).toBe('unknown');
  });

  it('changes nothing when run again', async () => {
    expect(await project.json('triage', manifest)).toEqual(rows);
    expect(await project.json('issues')).toEqual(issues);
    const [stored] = await project.json(
      'sql',
      'SELECT (SELECT count() FROM jobs) AS total, sum(jobs) AS counted FROM outcome_counts',
    );
    expect(stored).toEqual({ total: STORIES.length, counted: STORIES.length });
  });

  it('changes the blame when a retry passes later', async () => {
    await project.triage([{ repo: 'flaky', job: 'test (windows)', commit: A }]);
    const [shown] = await project.json('issues', 'show', job['other-entry'].issues[0]);
    expect(shown.verdicts).toMatchObject([{ id: 'other-entry', blame: 'flaky' }]);
  });
});

it('stores and judges on threads just as it does without', async () => {
  const filler = (name) =>
    Array.from({ length: 40_000 }, (_, n) => `Compiling ünit ${name} ${n} of a long build, which is all routine`).join(
      '\n',
    );
  const jobs = ['a', 'b', 'c', 'd'].map((id, at) => ({
    id,
    repo: `acme/${at % 2}`,
    output: `${filler(id)}\nError: port ${at < 3 ? 'A' : 'B'} is shut`,
  }));
  jobs.push({ id: 'lost', repo: 'acme/0', output: 'x', log: 'missing.log' });
  const [together, apart] = [new Project(), new Project()];
  const { rows, stderr } = await together.run(['triage', '--json', together.manifest(jobs)]);
  expect(stderr).toMatch(/jsonl:5: .*missing.log: no such file/);
  const singly = [];
  for (const pair of [jobs.slice(0, 2), jobs.slice(2)])
    singly.push(...(await apart.run(['triage', '--json', apart.manifest(pair)])).rows);
  const verdicts = (all) => all.map(({ id, verdict, sameAs, title }) => ({ id, verdict, sameAs, title }));
  expect(verdicts(rows)).toEqual(verdicts(singly));
  expect(rows.map(({ verdict }) => verdict)).toEqual(['new', 'new', 'repeat', 'new', 'new']);
  const stored =
    'SELECT job_id, count(), toString(sum(cityHash64(repo, n, time, step, kind, text))) FROM log_lines GROUP BY 1 ORDER BY 1';
  expect(await together.json('sql', stored)).toEqual(await apart.json('sql', stored));
});
