import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Project, start } from '../support/cli.ts';
import { FORMATS, plantedStream, score } from '../support/event-streams.ts';
import { writeFiles } from '../support/files.ts';
import { inTurn, withModels } from '../support/model-server.ts';
import { eventually, HOUR, running } from '../support/service.ts';

const START = Date.UTC(2026, 2, 2);
const textOf = (lines) => `${lines.join('\n')}\n`;
const event = (time, message, level = 'info') => ({ time, level, source: 'api', message });
const routine = Array.from({ length: 400 }, (_, at) => event(START + at * 1000, `retry ${at} timed out`, 'error'));
const countIn = async (project, table) => (await project.json('sql', `SELECT count() AS n FROM ${table}`))[0].n;

describe('culprit triage events:', () => {
  it('raises all that was planted and nothing else, from a file that grows and is saved again', async () => {
    const project = new Project();
    const stream = plantedStream({ seed: 1, events: 10_000, hours: 72, cycles: true, surgeTimes: 40 });
    const whole = textOf(FORMATS.log(stream.events));
    // The writer is in the middle of a line.
    const cut = whole.indexOf(' logged in', whole.length / 2) + 4;
    writeFiles(project.folder, { 'app.log': whole.slice(0, cut) });
    expect(await project.json('triage', 'events:app.log')).toEqual([]);
    appendFileSync(join(project.folder, 'app.log'), whole.slice(cut));
    const verdicts = await project.json('triage', 'events:app.log');

    const server = await running(project);
    const issues = await project.json('issues');
    const findings = await Promise.all(issues.map(async ({ id }) => (await server.get(`/api/issues/${id}`)).finding));
    expect(score(stream, findings)).toEqual({ missed: [], routine: [], doubled: [] });
    expect(verdicts.filter(({ verdict }) => verdict === 'new')).toHaveLength(stream.planted.length);

    writeFiles(project.folder, { 'copy.gz': gzipSync(textOf(FORMATS.log(stream.events.toReversed()))) });
    expect(await project.json('triage', 'events:copy.gz')).toEqual(verdicts);
    const counts = 'SELECT (SELECT count() FROM log_lines) AS lines, sum(events) AS counted FROM event_counts';
    expect(await project.json('sql', counts)).toEqual([{ lines: stream.events.length, counted: stream.events.length }]);
  });

  it('replaces a cut last line, names a bad row, checks what a planner quotes, and sees a regression', async () => {
    const project = new Project();
    const disk = (hours) => event(START + hours * HOUR, 'disk is on fire', 'error');
    const rows = (events) => textOf(FORMATS.csv(events)).replaceAll('"', '');
    const past = [...routine, routine[0], disk(1)];
    writeFiles(project.folder, { 'a.csv': `${rows(past)}soon,api,info,x\n${rows([routine[1]]).split('\n')[1]}` });
    const first = await project.run(['triage', 'events:a.csv']);
    expect(first).toMatchObject({ status: 1, stderr: expect.stringContaining('a.csv:404: "soon" is not a time') });
    expect(first.stdout).toContain('NEW #1 New kind: disk is on fire');
    writeFiles(project.folder, { 'ci.log': 'Error: boom\n' });
    expect(await project.run(['triage', 'ci.log', '--repo', 'a'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('ci.log: a is a stream of events'),
    });

    const [{ job, n, text }] = (await project.json('issues', 'show', 1))[0].finding.evidence;
    const claim = (evidence) => [
      'submit_finding',
      { cause: 'Heat', blame: 'infra', suspects: [], evidence, fix: 'Water' },
    ];
    const other = { job, n: 2, text: 'retry 0 timed out' };
    const sentTo = await withModels(project, { planner: inTurn(claim([other]), claim([{ job, n, text }])) });
    expect(await project.json('investigate', 1)).toMatchObject([{ standing: 'verified', onset: { rateBefore: 0 } }]);
    expect([n, JSON.stringify(sentTo('planner').at(-1))]).toEqual([403, expect.stringContaining('none of the events')]);

    project.env.CULPRIT_MODELS = 'none';
    await project.json('issues', 'resolve', 1);
    const longer = { ...routine[1], message: `${routine[1].message}.` };
    writeFiles(project.folder, { 'a.csv': rows([...past, longer, disk(5)]) });
    const [, { id, verdict }] = await project.json('triage', 'events:a.csv');
    expect([verdict, await countIn(project, 'events')]).toEqual(['regression', routine.length + 4]);
    expect(await project.json('log', id)).toMatchObject([
      { text: '2026-03-02T05:00:00.000Z ERROR api: disk is on fire' },
    ]);
  });

  it('raises a new outcome of a known message, and doubles no event that is cut in its line or its trace', async () => {
    const project = new Project();
    const line = (at, message) => `${new Date(START + at * 1000).toISOString()} box api[7]: ${message}`;
    const failure = (at, name) => `${line(at, `cannot serve request ${at}`)}\n${name}: no\n\tat a.B.c(B.java:${at})`;
    const whole = textOf([...routine.map((_, at) => failure(at, 'a.IOException')), failure(400, 'a.OutOfMemoryError')]);
    for (const cut of [whole.indexOf('request 300') + 10, whole.indexOf('java:350)'), whole.length]) {
      writeFiles(project.folder, { 'app.log': whole.slice(0, cut) });
      await project.json('triage', 'events:app.log');
    }
    expect(await project.json('issues')).toMatchObject([{ title: expect.stringContaining('OutOfMemoryError') }]);
    expect(await countIn(project, 'events')).toBe(401);
  });

  it('follows standard input, and lets go of the folder meanwhile', async () => {
    const project = new Project();
    const { child, done } = start(['triage', 'events:-', '--json'], { env: project.env, input: null });
    onTestFinished(() => child.kill('SIGKILL'));
    let printed = '';
    child.stdout.on('data', (chunk) => (printed += chunk));
    const send = (events) => child.stdin.write(textOf(FORMATS.jsonl(events)));
    send([...routine, event(START + HOUR, 'disk is on fire')]);
    await eventually(() => expect(printed).toContain('disk is on fire'));
    expect(await project.json('issues')).toHaveLength(1);
    send([event(START + HOUR + 1, 'fan has stopped')]);
    await eventually(() => expect(printed).toContain('fan has stopped'));
    child.kill('SIGTERM');
    expect(await done).toMatchObject({ status: 0, rows: [{ verdict: 'new' }, { verdict: 'new' }] });
  });

  it('takes OTLP behind the token, in JSON and in protobuf, and a retry doubles nothing', async () => {
    const project = new Project();
    const server = await running(project, ['serve'], { CULPRIT_TOKEN: 'a long random secret' });
    const post = (body, type, more) =>
      server.send('/v1/logs', {
        body,
        headers: { authorization: 'Bearer a long random secret', 'content-type': type, ...more },
      });
    const logRecords = routine.map(({ time, message }) => ({
      timeUnixNano: `${time}000000`,
      body: { stringValue: message },
    }));
    const json = JSON.stringify({
      resourceLogs: [{ scopeLogs: [{ logRecords: [...logRecords, { timeUnixNano: '5' }] }] }],
    });
    const protobuf = gzipSync(readFileSync(new URL('../fixtures/otlp/logs.pb', import.meta.url)));
    const packed = { 'content-encoding': 'gzip' };
    const answers = [
      await post(json, 'application/json', { authorization: '' }),
      await post(json, 'text/plain'),
      await post('{', 'application/json'),
      await post(json, 'application/x-protobuf'),
      await post(gzipSync(Buffer.alloc(33 * 2 ** 20)), 'application/json', packed),
      await post(json, 'application/json'),
      await post(protobuf, 'application/x-protobuf', packed),
      await post(protobuf, 'application/x-protobuf', packed),
    ];
    expect(answers.map(({ status }) => status)).toEqual([401, 415, 400, 400, 413, 200, 200, 200]);
    expect(answers[5].json.partialSuccess).toMatchObject({ rejectedLogRecords: '1' });
    await server.idle();
    expect(JSON.stringify(await project.json('issues'))).toContain('New kind: ledger is out of balance');
    expect(await countIn(project, 'log_lines')).toBe(routine.length + 2);
  });

  it('gives the results that the worked examples promise', async () => {
    const example = (path) => fileURLToPath(new URL(`../../example/events/${path}`, import.meta.url));
    const project = new Project();
    project.env.CULPRIT_CONFIG = example('config.json');
    const input = readFileSync(example('payments/labelled.jsonl'));
    await project.run(['teach', '--question', example('payments/question.json')], { input });
    const files = ['security/auth.log', 'telemetry/pumps.jsonl', 'payments/payments.csv'];
    const verdicts = await project.json('triage', ...files.map((file) => `events:${example(file)}`));
    expect([...new Set(verdicts.map(({ repo, title }) => `${repo} ${title.slice(0, 22)}`))].sort()).toEqual([
      'payments Screened as suspicious',
      'security New kind: new user: na',
      'security Surge: Failed password',
      'telemetry New kind: bearing over',
      'telemetry Silence: tank level <n',
    ]);
    expect(JSON.stringify(await project.json('review'))).toContain('Who should look at this device?');
  });
});
