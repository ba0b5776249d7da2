import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { noul } from '../../src/decide/index.ts';
import { CAUSE, cascadeWith, scripted } from '../support/cascade.ts';
import { Project } from '../support/cli.ts';
import { writeFiles } from '../support/files.ts';
import { HAS_SANDBOX, Shop } from '../support/fixing.ts';
import { brokenProject } from '../support/incident.ts';
import { emptyServers, POSTGRES } from '../support/servers.ts';
import { eventually, running } from '../support/service.ts';

const DAY = 24;
/** A log's lines are 10 ms apart, so this makes a job last that many seconds. */
const lasting = (seconds, error) => `${'working\n'.repeat(seconds * 100)}${error}`;

describe.each(POSTGRES ? ['embedded', 'on servers'] : ['embedded'])('what the pages read, %s', (where) => {
  async function served() {
    const project = new Project();
    if (where === 'on servers') Object.assign(project.env, await emptyServers(project.folder));
    return { project, server: await running(project) };
  }

  it('ranks, filters and searches issues, and keeps up with corrections', async () => {
    const { project, server } = await served();
    await project.triage([
      { id: 'a', output: lasting(2, 'Error: no page named intro') },
      { id: 'b', output: lasting(9, 'Error: ENOSPC: no space left on device'), job: 'build', branch: 'topic' },
      { id: 'c', output: lasting(4, 'Error: the 100% coupon has expired'), hours: 10 * DAY },
      { id: 'd', output: 'Error: a draft is missing', branch: 'draft', pullRequest: 7 },
      { id: 'e', output: lasting(6, 'Error: the key is revoked'), repo: 'acme/zoo' },
    ]);
    const list = (query = '') => server.get(`/api/issue-list?${query}`);
    const ids = async (query) => (await list(query)).issues.map(({ id }) => id);
    expect(await list()).toMatchObject({
      counts: { open: 4, request: 1, resolved: 0, all: 5 },
      issues: [
        { id: 5, isNew: true, secondsLost: 6 },
        { id: 3, isNew: true },
        { id: 2, isNew: false, secondsLost: 9 },
        { id: 1, isNew: false },
      ],
    });
    const expected = {
      'sort=lost': [2, 5, 3, 1],
      'sort=latest': [5, 3, 2, 1],
      'view=request': [4],
      'repo=acme/zoo': [5],
      'branch=topic&job=build': [2],
      'branch=topic&job=test': [],
      'blame=flaky': [],
      'q=INTRO+page': [1],
      'q=intro+coupon': [],
      'q=error+no+page+named+intro+ERROR+No+Page+coupon': [],
      'q=%25': [3],
      'page=2': [],
    };
    for (const [query, found] of Object.entries(expected)) expect([query, await ids(query)]).toEqual([query, found]);
    expect(await ids('q=the+disk+is+full')).toEqual([]);
    const byMeaning = 'q=the+disk+is+full&by=meaning';
    await eventually(async () => expect((await list(byMeaning)).isPartial).toBe(false));
    expect((await ids(byMeaning))[0]).toBe(2);

    await server.post('/api/issues/3/merge', { others: [1] });
    expect((await list()).issues).toMatchObject([{ id: 5 }, { id: 2 }, { id: 3, isNew: false, secondsLost: 6 }]);
    await server.post('/api/issues/3/split', { jobs: ['a'] });
    await server.post('/api/issues/5/resolve');
    expect([await ids(), await ids('view=resolved')]).toEqual([[3, 2, 6], [5]]);
  });

  it("outlines and searches a log, and reports on CI's health", async () => {
    const { project, server } = await served();
    const step = (name) => [`##[group]Run ${name}`, '##[endgroup]', 'cost (in $) is 1.5'];
    const output = 'FAILED tests/test_tax.py::test_rate - AssertionError: totals differ';
    const commit = 'c'.repeat(40);
    writeFiles(project.folder, {
      'r.xml': '<testsuite name="s"><testcase name="wobbles"><flakyFailure message="late"/></testcase></testsuite>',
    });
    await project.triage([
      { id: 'red', workflow: 'CI', commit, output, before: ['setup', 'lint', 'setup'].flatMap(step) },
      { workflow: 'CI', commit, junit: ['r.xml'] },
      { workflow: 'Docs', job: 'site', hours: DAY, status: 'passed', step: 'make site', output: lasting(3, 'done') },
    ]);
    const outline = await server.get('/api/jobs/red/outline');
    expect(outline).toMatchObject({ failureLine: 14, symptoms: [{ issue: 1, lines: [{ n: 14 }] }] });
    expect(outline.sections.slice(1, 5).map(({ step, from, to, hasFailure }) => [step, from, to, hasFailure])).toEqual([
      ['Run setup', 2, 4, false],
      ['Run lint', 5, 7, false],
      ['Run setup', 8, 10, false],
      ['Run make test', 11, 15, true],
    ]);
    const search = async (text) => (await server.get(`/api/jobs/red/search?q=${encodeURIComponent(text)}`)).lines;
    expect([await search('(IN $)'), await search('c.st'), await search('\\')]).toEqual([[4, 7, 10], [], []]);
    const cutTo = async (chars) => (await server.get(`/api/jobs/red/log?from=4&to=4&chars=${chars}`))[0].text;
    expect([await cutTo(17), await cutTo(18)]).toEqual(['cost (in $) is 1…', 'cost (in $) is 1.5']);

    writeFiles(project.folder, { 'app.jsonl': '{"time":"2026-03-09T00:00:00Z","message":"no job of CI"}\n' });
    await project.json('triage', 'events:app.jsonl');
    const health = await server.get('/api/ci-health?days=2');
    expect(health).toMatchObject({
      days: ['2026-03-02', '2026-03-03'],
      total: { runs: 3, failures: 1, daily: [{ runs: 2 }, { runs: 1 }] },
      workflows: [
        { workflow: 'CI', runs: 2, failures: 1 },
        { workflow: 'Docs', seconds: expect.closeTo(3, 0) },
      ],
      flakyTests: [
        { name: expect.stringContaining('test_rate'), flakes: 1, issue: 1 },
        { name: expect.stringContaining('wobbles'), flakes: 1, issue: null },
      ],
    });
    expect(health.slowSteps[0]).toMatchObject({ step: 'Run make site', meanSeconds: expect.closeTo(3, 0) });
    expect(await server.get('/api/ci-health?days=1')).toMatchObject({ total: { runs: 1 }, flakyTests: [] });
    expect((await server.get('/api/issues/1/rate')).buckets).toMatchObject([
      { runs: 1, failures: 1, hits: 1 },
      { runs: 1, failures: 0, hits: 0 },
    ]);
  });

  it("counts a stream's events for its issue, shows them as a log, and keeps them out of CI's costs", async () => {
    const { project, server } = await served();
    await project.json('triage', `events:${resolve('example/events/security/auth.log')}`);
    const surge = (await server.get('/api/issues')).find(({ title }) => title.startsWith('Surge'));
    const logins = readFileSync('example/events/security/auth.log', 'utf8')
      .split('\n')
      .filter((line) => line.includes('Failed password for invalid user'));
    const { bucketMinutes, buckets } = await server.get(`/api/issues/${surge.id}/rate`);
    expect([bucketMinutes, buckets.reduce((sum, { events }) => sum + events, 0)]).toEqual([60, logins.length]);
    expect(buckets.filter(({ isRaised }) => isRaised)).toMatchObject([
      { time: '2026-03-03T21:00:00.000Z', events: logins.filter((line) => line.includes('03T21:')).length },
    ]);

    const { verdicts, finding } = await server.get(`/api/issues/${surge.id}`);
    const hour = `/api/jobs/${verdicts[0].id}`;
    const lines = await server.get(`${hour}/log`);
    expect((await server.get(`${hour}/outline`)).sections).toMatchObject([{ from: 1, to: lines.length }]);
    const guests = lines.filter(({ text }) => text.includes('user guest')).map(({ n }) => n);
    expect(guests.length).toBeGreaterThan(0);
    expect((await server.get(`${hour}/search?q=USER+guest`)).lines).toEqual(guests);
    expect((await server.get(`/api/jobs/${finding.evidence[0].job}/outline`)).sections).toHaveLength(1);
    expect((await server.get('/api/costs/report')).funnel).toMatchObject({ failures: 0, fresh: 0 });
  });
});

describe('costs and decisions over the API', () => {
  it('counts each call once, and works the saving out from its assumptions', async () => {
    const { project } = await brokenProject();
    const server = await running(project);
    const { log } = cascadeWith({ data: project.env.CULPRIT_DATA });
    const call = { model: 'm', ms: 1, inputTokens: 9, outputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0 };
    const report = () => server.get('/api/costs/report?tokensPerLine=100&maxInputTokens=200&outputTokens=50');
    log.bill({ ...call, usd: 0.25 }, 'planner', 'frontier');
    await Promise.all([report(), report()]);
    log.bill({ ...call, usd: 0.5 }, 'planner', 'frontier');
    log.bill({ ...call, usd: 8 }, 'write', 'mid');
    const { funnel, costs, saving } = await report();
    expect(funnel).toMatchObject({ failures: 3, repeats: 1, freeRepeats: 1, fresh: 2, investigations: 0 });
    expect(costs).toEqual(await project.json('costs'));
    expect(saving).toMatchObject({ jobs: 3, inputTokens: 600, spentUsd: 0.75 });
    expect(saving.baselineUsd).toBeCloseTo((600 * saving.price.input + 150 * saving.price.output) / 1e6, 9);
  });

  it('shows the threshold in force beside fresh trials, and takes answers', async () => {
    const project = new Project();
    const server = await running(project);
    const cheap = scripted(({ sure }) => ['network', sure]);
    const cascade = cascadeWith({ data: project.env.CULPRIT_DATA, cheap });
    for (let at = 0; at < 100; at++) {
      const sure = at < 80 ? 0.95 : 0.65;
      await cascade.compare({ at, sure }, CAUSE, { answer: at < 90 ? 'network' : 'code' });
    }
    const tier = async () => (await server.get('/api/questions'))[0].tiers.find(({ tier }) => tier === 'cheap');
    expect(await tier()).toMatchObject({
      basis: 'too little data',
      threshold: 0.5,
      accepted: 100,
      wrong: 10,
      reliability: [
        { right: 0.5, trials: 20 },
        { right: 1, trials: 80 },
      ],
      tradeOff: [
        { coverage: 0.8, error: 0 },
        { coverage: 1, error: 0.1 },
      ],
    });
    await server.post('/api/questions/calibrate');
    expect(await tier()).toMatchObject({ basis: 'proven', threshold: 0.95, accepted: 80, wrong: 0 });

    const { id } = await cascadeWith({ data: project.env.CULPRIT_DATA }).decide('ls\rrm', noul('May it run?'));
    expect(await server.get('/api/decisions')).toMatchObject({ total: 1, waiting: [{ id, state: 'ls\\u{d}rm' }] });
    const answer = async (to, given) => (await server.post(`/api/decisions/${to}/answer`, { answer: given })).status;
    expect([await answer(id, 'maybe'), await answer('ab-cd', 'yes'), await answer(id, 'no')]).toEqual([400, 404, 200]);
    expect([(await server.get('/api/decisions')).total, await project.json('review')]).toEqual([0, []]);
  });
});

describe.runIf(HAS_SANDBOX)('a fix over the API', () => {
  it('runs one at a time, can be stopped, and leaves a branch', async () => {
    const shop = await new Shop().breakWith();
    const server = await running(shop.project);
    expect((await server.post('/api/issues/1/fix')).json.fix.isRunning).toBe(true);
    expect((await server.post('/api/issues/1/fix')).json.error).toContain('only one fix');
    expect((await server.post('/api/issues/1/fix/stop')).json.fix).toMatchObject({
      isRunning: false,
      report: { fixed: false, why: 'It was stopped.' },
    });
    await server.post('/api/issues/1/fix');
    const fixOf = async () => (await server.get('/api/issues/1/activity')).fix;
    await eventually(async () => expect((await fixOf()).isRunning).toBe(false));
    const { entries, report } = await fixOf();
    expect(entries.join()).toContain(shop.guilty.slice(0, 7));
    expect(report.fixed).toBe(true);
    expect(shop.git('show', `${report.change.branch}:tax.js`)).toContain('1 + RATE');
  });
});

it('a server with a token runs a fix only if told that it may', async () => {
  const project = new Project();
  const answers = [];
  for (const flags of [[], ['--fix']]) {
    const { url } = await running(project, ['serve', ...flags], {
      CULPRIT_TOKEN: 'open-sesame',
      CULPRIT_DATA: new Project().env.CULPRIT_DATA,
    });
    const headers = { authorization: 'Bearer open-sesame', 'content-type': 'application/json' };
    answers.push(
      (await (await fetch(`${url}/api/issues/1/fix`, { method: 'POST', headers, body: '{}' })).json()).error,
    );
  }
  expect(answers).toEqual([expect.stringContaining('with --fix'), expect.stringContaining('no issue 1')]);
});

it('takes a body whose length is not stated, up to its limit', async () => {
  const server = await running(new Project());
  const headers = { 'content-type': 'application/json', 'transfer-encoding': 'chunked' };
  const ask = (query) => server.send('/api/sql', { headers, body: JSON.stringify({ query }) });
  expect(await ask('SELECT 1 AS one')).toMatchObject({ status: 200, json: [{ one: 1 }] });
  expect((await ask(' '.repeat(2 ** 20))).status).toBe(413);
});

describe('the sign-in', () => {
  it('stands before every page and file, and its cookie is of no use to another site', async () => {
    const project = new Project();
    const server = await running(project, ['serve'], { CULPRIT_TOKEN: 'open-sesame' });
    const script = /src="([^"]+)"/.exec((await server.send('/')).text)[1];
    const call = (path, init) => fetch(server.url + path, { redirect: 'manual', ...init });
    const statusOf = async (path, headers, method) => (await call(path, { headers, method })).status;
    const signIn = (token, next = '/costs', origin = server.url) =>
      call(`/sign-in?${new URLSearchParams({ next })}`, {
        method: 'POST',
        headers: { origin },
        body: new URLSearchParams({ token }),
      });

    const paths = ['/', '/issues/1', '/sql', script, '/api/setup'];
    for (const path of paths) expect([path, await statusOf(path, { accept: 'text/html' })]).toEqual([path, 401]);
    const wrong = await signIn('open');
    expect([wrong.status, wrong.headers.get('set-cookie')]).toEqual([401, null]);
    expect((await signIn('open-sesame', '/', 'https://example.com')).status).toBe(403);
    for (const next of ['//example.com', '/\\example.com', 'https://example.com', '/\t/example.com'])
      expect((await signIn('open-sesame', next)).headers.get('location')).toBe('/');

    const { headers } = await signIn('open-sesame');
    expect(headers.get('location')).toBe('/costs');
    expect(headers.get('set-cookie')).toMatch(/HttpOnly.*SameSite=Lax/);
    expect(headers.get('set-cookie')).not.toContain('sesame');
    const [cookie] = headers.get('set-cookie').split(';');
    for (const path of paths) expect([path, await statusOf(path, { cookie })]).toEqual([path, 200]);
    expect(await statusOf('/api/setup', { cookie: cookie.replace('=1', '=9') })).toBe(401);
    const act = (more) => statusOf('/api/queue/retry', { cookie, ...more }, 'POST');
    expect([await act({}), await act({ origin: 'https://example.com' }), await act({ origin: server.url })]).toEqual([
      403, 403, 200,
    ]);
    const signOut = (headers) => statusOf('/sign-out', headers, 'POST');
    expect([await signOut({ origin: server.url }), await signOut({ cookie })]).toEqual([303, 403]);
    const typeAt = async (path) => {
      const { status, headers } = await call(path, { headers: { cookie, accept: 'text/html' } });
      return `${status} ${headers.get('content-type').split(';')[0]}`;
    };
    expect([await typeAt('/a/b'), await typeAt('/api/b')]).toEqual(['404 text/html', '404 application/json']);
    expect((await call('/', { headers: { cookie } })).headers.get('content-security-policy')).toMatch(
      /^(?!.*unsafe)(?=.*default-src 'none')(?=.*script-src 'self';)(?=.*frame-ancestors 'none')/,
    );
  });
});
