import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import Ajv from 'ajv/dist/2020';
import { describe, expect, it, onTestFinished } from 'vitest';
import { fieldsFromCi } from '../../src/sources/ci-variables.ts';
import { CAUSE, cascadeWith } from '../support/cascade.ts';
import { Project } from '../support/cli.ts';
import { fixture, writeFiles } from '../support/files.ts';
import { GitHubServer } from '../support/github-server.ts';
import { GitLabServer } from '../support/gitlab-server.ts';
import { ago, eventually, projectAt, running } from '../support/service.ts';

const ERROR = 'TypeError: taxRate is not a function';
const COUNTS =
  'SELECT count() AS jobs, uniqExact(job_id) AS ids, (SELECT count() - uniqExact(job_id, n) FROM log_lines) AS doubled FROM jobs';

describe('webhooks', () => {
  it.each([
    ['GitHub', GitHubServer],
    ['GitLab', GitLabServer],
  ])('of %s get each job judged once and its request answered, in any order', async (_, Server) => {
    const { project, fake, repo } = await projectAt(Server);
    const server = await running(project, ['serve', '--comment']);
    const pullRequest = repo.pullRequest();
    const runs = [
      repo.run({ time: ago(3), jobs: [{}] }),
      repo.run({ time: ago(1), pullRequest, jobs: [{ output: ERROR }] }),
    ];
    const subjects = [...runs, ...runs.flatMap(({ jobs }) => [...jobs, ...jobs])].reverse();
    expect((await server.deliver(fake, subjects[0], { secret: 'wrong' })).status).toBe(401);
    for (const { status } of await Promise.all(subjects.map((subject) => server.deliver(fake, subject))))
      expect(status).toBe(202);
    await server.idle();
    expect(await project.json('sql', COUNTS)).toEqual([{ jobs: 2, ids: 2, doubled: 0 }]);
    expect(pullRequest.comments).toMatchObject([{ body: expect.stringContaining('### Yours to fix') }]);
    for (const [isOpen, state] of [
      [false, 'resolved'],
      [true, 'open'],
    ]) {
      await server.deliver(fake, Object.assign(pullRequest, { isOpen }));
      await eventually(async () => expect(await server.get('/api/issues')).toMatchObject([{ state, jobs: 1 }]));
    }
  });

  it('outlast an outage and a kill, and a sweep finds those that never came', async () => {
    const { project, fake, repo } = await projectAt(GitHubServer);
    const killed = await running(project);
    // No sweep looks this far back.
    const [old] = repo.run({ time: ago(24 * 20), jobs: [{ output: ERROR }] }).jobs;
    fake.down = true;
    expect((await killed.deliver(fake, old)).status).toBe(202);
    await eventually(() => expect(fake.calls.length).toBeGreaterThan(0));
    killed.child.kill('SIGKILL');
    await killed.done;
    fake.down = false;
    const server = await running(project, ['serve'], { CULPRIT_SWEEP_SECONDS: '1' });
    await eventually(async () => expect(await server.get('/api/issues')).toMatchObject([{ jobs: 1 }]));
    repo.run({ jobs: [{ output: ERROR }] });
    await eventually(async () => expect(await server.get('/api/issues')).toMatchObject([{ jobs: 2 }]));
  });

  it('wait for a rate limit, and become dead letters for a missing permission', async () => {
    const { project, fake, repo } = await projectAt(GitHubServer);
    const server = await running(project);
    const [job] = repo.run({ time: ago(24 * 20), jobs: [{ output: ERROR }] }).jobs;
    Object.assign(fake.rateLimit, { remaining: 0, reset: Date.now() + 4000 });
    fake.denied.add('actions:read');
    await server.deliver(fake, job);
    await eventually(async () => expect((await server.send('/metrics')).text).toMatch(/^culprit_dead_letters [1-9]/m));
    expect((await server.send('/metrics')).text).toMatch(
      /culprit_tasks_total{queue="collect",outcome="put_back"} [1-9]/,
    );
    expect((await project.run(['queue'])).stdout).toMatch(/1 dead letter from collect.*Actions:\s+read/s);
    fake.denied.clear();
    await server.idle();
    await project.json('queue', 'retry');
    await server.idle();
    expect((await server.get(`/api/jobs/${job.id}`)).verdict).toMatchObject({ verdict: 'new' });
    expect((await server.get('/api/queue')).deadLetters).toEqual([]);
  });
});

describe('access', () => {
  const statuses = (server, requests) =>
    Promise.all(requests.map(async ([path, headers]) => (await server.send(path, { headers })).status));

  it('on loopback is for this machine alone', async () => {
    const server = await running(new Project());
    const headers = [
      {},
      { origin: server.url },
      { host: 'example.com' },
      { origin: 'http://localhost:1' },
      { origin: 'null' },
      { 'x-forwarded-for': '192.0.2.1' },
    ];
    expect(
      await statuses(
        server,
        headers.map((each) => ['/api/issues', each]),
      ),
    ).toEqual([200, 200, 403, 403, 403, 403]);
    expect((await server.send('/webhooks/github', { body: '{}' })).json.error).toContain('CULPRIT_WEBHOOK_SECRET');
  });

  it('from elsewhere needs a token, but for signed webhooks and /healthz', async () => {
    const { project, fake, repo } = await projectAt(GitHubServer);
    const publicly = ['serve', '--public-url', 'https://ci.example.com'];
    for (const args of [publicly, ['serve', '--host', '0.0.0.0']])
      expect(await project.run(args)).toMatchObject({ status: 1, stderr: expect.stringContaining('CULPRIT_TOKEN') });
    const server = await running(project, publicly, { CULPRIT_TOKEN: 'open-sesame' });
    const [host, authorization] = ['ci.example.com', 'Bearer open-sesame'];
    const closed = ['/api/issues', '/api/openapi.json', '/metrics', '/mcp', '/healthz/../api/issues'].map((path) => [
      path,
      { host },
    ]);
    expect(await statuses(server, [...closed, ['/api/issues', { authorization: 'Bearer open' }]])).toEqual(
      Array(6).fill(401),
    );
    expect(
      await statuses(server, [
        ['/healthz', { host }],
        ['/api/issues', { host, authorization, origin: `https://${host}` }],
        ['/api/issues', { host: 'example.com', authorization }],
        ['/api/issues', { host, authorization, origin: `http://${host}` }],
      ]),
    ).toEqual([200, 200, 403, 403]);
    expect((await server.deliver(fake, repo.run())).status).toBe(202);
  });
});

describe('a server that holds the data folder', () => {
  it('lets other commands through, and answers as its OpenAPI document says', async () => {
    const project = new Project();
    const server = await running(project);
    await project.triage([{}, { id: 'a/1', output: ERROR }, { id: 'b', output: 'Error: no page named intro' }]);
    expect((await project.run(['serve', '--port', 0])).stderr).toContain('Another culprit serve');
    expect((await project.run(['issues', 'merge', 1, 9])).stderr).toContain('There is no issue 9');
    expect((await project.run(['sql', 'SELECT throwIf(1)'])).status).toBe(1);

    const waiting = await cascadeWith({ data: project.env.CULPRIT_DATA }).decide('it broke', CAUSE);
    const document = await server.get('/api/openapi.json');
    const ajv = new Ajv({ strict: false, validateFormats: false });
    const form = new FormData();
    for (const field of Object.entries({ repo: 'acme/shop', job: 'test', log: new Blob([ERROR]) })) form.set(...field);
    const upload = async () => ({
      json: await (await fetch(`${server.url}/api/jobs`, { method: 'POST', body: form })).json(),
      status: 200,
    });
    const calls = {
      'get /api/issues': () => server.send('/api/issues?state=open'),
      'get /api/issues/{id}': () => server.send('/api/issues/1'),
      'post /api/issues/{id}/merge': () => server.post('/api/issues/1/merge', { others: [2] }),
      'post /api/issues/{id}/split': () => server.post('/api/issues/1/split', { jobs: ['b'] }),
      'post /api/issues/{id}/investigate': () => server.post('/api/issues/1/investigate'),
      'post /api/issues/{id}/resolve': () => server.post('/api/issues/3/resolve'),
      'get /api/why-red': () => server.send('/api/why-red?branch=main'),
      'post /api/jobs': upload,
      'get /api/jobs/{id}': () => server.send('/api/jobs/a%2F1'),
      'get /api/jobs/{id}/log': () => server.send('/api/jobs/b/log?from=2'),
      'post /api/sql': () => server.post('/api/sql', { query: 'SELECT 1' }),
      'get /api/costs': () => server.send('/api/costs'),
      'get /api/issue-list': () => server.send('/api/issue-list?view=all'),
      'get /api/issues/{id}/rate': () => server.send('/api/issues/1/rate'),
      'post /api/issues/{id}/fix': () => server.post('/api/issues/1/fix'),
      'post /api/issues/{id}/fix/stop': () => server.post('/api/issues/1/fix/stop'),
      'get /api/issues/{id}/activity': () => server.send('/api/issues/1/activity'),
      'get /api/jobs/{id}/outline': () => server.send('/api/jobs/b/outline'),
      'get /api/jobs/{id}/search': () => server.send('/api/jobs/b/search?q=page'),
      'get /api/sql/tables': () => server.send('/api/sql/tables'),
      'get /api/setup': () => server.send('/api/setup'),
      'get /api/ci-health': () => server.send('/api/ci-health'),
      'get /api/costs/report': () => server.send('/api/costs/report'),
      'get /api/decisions': () => server.send('/api/decisions'),
      'post /api/decisions/{id}/answer': () => server.post(`/api/decisions/${waiting.id}/answer`, { answer: 'disk' }),
      'post /api/questions/calibrate': () => server.post('/api/questions/calibrate'),
      'get /api/questions': () => server.send('/api/questions'),
      'get /api/queue': () => server.send('/api/queue'),
      'post /api/queue/retry': () => server.post('/api/queue/retry'),
    };
    for (const [path, methods] of Object.entries(document.paths)) {
      for (const method of Object.keys(methods)) expect(Object.keys(calls)).toContain(`${method} ${path}`);
    }
    for (const [name, call] of Object.entries(calls)) {
      const [[method, path], { status, json }] = [name.split(' '), await call()];
      const { schema } = document.paths[path][method].responses[200].content['application/json'];
      ajv.validate({ ...schema, components: document.components }, json);
      expect([name, status, ajv.errors]).toEqual([name, 200, null]);
    }
    expect(await project.json('issues')).toMatchObject([
      { id: 1, jobs: 2 },
      { id: 3, state: 'resolved' },
    ]);
    const refused = [
      await server.send('/api/issues/9'),
      await server.send('/api/issues/x'),
      await server.send('/api/why-red'),
      await server.post('/api/sql', { query: 'DROP TABLE jobs' }),
      await server.post('/api/sql', { query: 'x'.repeat(2 ** 20) }),
    ];
    expect(refused.map(({ status, json }) => [status, typeof json.error])).toEqual(
      [404, 400, 400, 400, 413].map((status) => [status, 'string']),
    );
  });

  it('refuses a body past its limit before it has come', async () => {
    const server = await running(new Project());
    const limits = { '/webhooks/github': 25, '/api/jobs': 64, '/api/sql': 1, '/mcp': 4 };
    for (const [path, mebibytes] of Object.entries(limits)) {
      const headers = {
        'content-length': mebibytes * 2 ** 20 + 1,
        'content-type': path === '/api/jobs' ? 'multipart/form-data; boundary=a' : 'application/json',
        accept: 'application/json, text/event-stream',
        connection: 'close',
      };
      expect([path, (await server.send(path, { headers, body: '{' })).status]).toEqual([path, 413]);
    }
  });

  it('ends a request under way before it stops, and logs only JSON', async () => {
    const project = new Project();
    const server = await running(project);
    const body = JSON.stringify({ query: 'SELECT 41 + 1' });
    const socket = connect(new URL(server.url).port, '127.0.0.1');
    socket.write(
      `POST /api/sql HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nExpect: 100-continue\r\nContent-Length: ${body.length}\r\n\r\n`,
    );
    await once(socket, 'data');
    server.child.kill('SIGTERM');
    await eventually(() => expect(server.send('/healthz')).rejects.toThrow());
    socket.write(body);
    expect(String(await buffer(socket))).toMatch(/200 OK.*42/s);
    const { status, stderr } = await server.done;
    expect(status).toBe(0);
    expect(
      stderr
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toContainEqual(expect.objectContaining({ route: '/api/sql', status: 200 }));
    expect(await project.json('issues')).toEqual([]);
  });
});

describe('culprit upload', () => {
  const JENKINS = {
    JENKINS_URL: 'https://ci.example.com',
    JOB_NAME: 'shop',
    BRANCH_NAME: 'main',
    GIT_COMMIT: 'abcdef012345',
  };

  it('gives a verdict, and sending twice changes nothing', async () => {
    const project = new Project();
    const server = await running(project, ['serve'], { CULPRIT_TOKEN: 'open-sesame' });
    const env = { ...JENKINS, CULPRIT_URL: server.url, CULPRIT_TOKEN: 'open-sesame' };
    writeFiles(project.folder, {
      '1.log': ERROR,
      '2.log': `again\n${ERROR}`,
      'unit.xml': fixture('tools/vitest.a1.xml'),
    });
    const upload = (...args) => project.run(['upload', '--repo', 'acme/shop', '--json', ...args], { env });
    const [first] = (await upload('1.log', '--status', 2)).rows;
    expect(first).toMatchObject({ verdict: 'new', job: 'shop', branch: 'main' });
    expect((await upload('1.log', '--status', 2)).rows).toEqual([first]);
    expect((await upload('2.log', '--id', 'two')).rows).toMatchObject([{ verdict: 'repeat', sameAs: first.id }]);
    expect((await upload('1.log', '--id', 'two')).stderr).toContain('already taken');
    expect((await upload('1.log', '--status', 'purple')).stderr).toContain('must be passed, failed or cancelled');
    const rivals = ['lint', 'docs'].map((job) => {
      const body = new FormData();
      for (const field of Object.entries({ repo: 'a/b', id: 'one', job, log: new Blob([job]) })) body.set(...field);
      return fetch(`${server.url}/api/jobs`, {
        method: 'POST',
        body,
        headers: { authorization: 'Bearer open-sesame' },
      });
    });
    expect((await Promise.all(rivals)).map(({ status }) => status).sort()).toEqual([200, 400]);
    await upload('--junit', 'unit.xml', '--id', 'sent');
    await project.json('triage', 'unit.xml');
    const tests = await project.json(
      'sql',
      'SELECT count() AS n FROM tests GROUP BY suite, name, status, seconds, detail',
    );
    expect(new Set(tests.map(({ n }) => n))).toEqual(new Set([2]));
    env.CULPRIT_TOKEN = 'wrong';
    expect(await upload('1.log')).toMatchObject({ status: 1, stderr: expect.stringContaining('CULPRIT_TOKEN') });
  });

  it.each([
    [{ GITHUB_ACTIONS: 'true', GITHUB_REF: 'refs/pull/5/merge' }, '5'],
    [{ GITHUB_ACTIONS: 'true', GITHUB_REF: 'refs/heads/fix/5' }, undefined],
    [{ CIRCLECI: 'true', CIRCLE_PULL_REQUEST: 'https://github.com/acme/web/pull/5' }, '5'],
    [{ BUILDKITE: 'true', BUILDKITE_PULL_REQUEST: 'false' }, undefined],
  ])("finds the pull request, so that a fork's main is not taken for ours: %j", (env, request) => {
    expect(fieldsFromCi(env).pullRequest).toBe(request);
  });

  it('redacts before it sends', async () => {
    const project = new Project();
    let sent;
    const spy = createServer(async (request, response) => {
      const form = await new Response(await buffer(request), { headers: request.headers }).formData();
      const files = [form.get('log'), form.get('junit')];
      sent = await Promise.all(files.map(async (file) => String(gunzipSync(await file.arrayBuffer()))));
      response.end();
    });
    await once(spy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void spy.close());
    writeFiles(project.folder, {
      'a.log': '\x1b[31mred\x1b[0m\nAPI_TOKEN=\x1b[1mhunter2hunter2\nDB_PASSWORD=hunter2hunter2\rdone\n',
      'a.xml': '<testsuite><testcase name="a"><failure>password=hunter2hunter2</failure></testcase></testsuite>',
    });
    const url = `http://127.0.0.1:${spy.address().port}`;
    await project.run(['upload', 'a.log', '--junit', 'a.xml', '--repo', 'a/b', '--url', url]);
    expect(sent).toEqual([
      '\x1b[31mred\x1b[0m\nAPI_TOKEN=[REDACTED]\ndone\n',
      expect.stringContaining('password=[REDACTED]</failure>'),
    ]);
  });
});
