import { once } from 'node:events';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CAUSE, failures } from '../support/cascade.ts';
import { Project, start } from '../support/cli.ts';
import { utf16, writeFiles } from '../support/files.ts';
import { claudeReply, jevReply, serve } from '../support/model-server.ts';

const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

function projectWith(files = {}, env = {}) {
  const project = new Project();
  writeFiles(project.folder, { 'q.json': JSON.stringify(CAUSE), 'config.json': '{}', ...files });
  Object.assign(project.env, { CULPRIT_CONFIG: join(project.folder, 'config.json'), ...env });
  project.feed = (command, input, ...flags) =>
    project.run([command, '--question', 'q.json', '--json', ...flags], {
      input: Array.isArray(input) ? lines(input) : input,
    });
  return project;
}

describe('deciding from the command line', () => {
  it('learns from teach, leaves the unfamiliar to review, and remembers the answer', async () => {
    const project = projectWith();
    const [unseen, ...examples] = failures(161);
    expect((await project.feed('teach', examples)).rows).toMatchObject([{ examples: 160 }]);
    expect((await project.feed('teach', examples)).rows).toMatchObject([{ examples: 160 }]);
    const odd = { state: 'lemon cake\0 \ud800' };
    const { rows } = await project.feed('decide', [unseen, odd]);
    expect(rows).toMatchObject([
      { answer: unseen.answer, settledBy: 'local' },
      { answer: null, settledBy: 'person' },
    ]);
    expect(await project.json('review')).toMatchObject([{ id: rows[1].id, ...odd }]);
    await project.json('review', rows[1].id, 'other');
    expect(await project.json('review')).toEqual([]);
    expect((await project.feed('decide', [odd])).rows).toMatchObject([{ answer: 'other', settledBy: 'person' }]);
    expect(await project.json('calibrate')).toMatchObject([{ examples: 161, tiers: [{ tier: 'local' }] }]);
  });

  it('uses models only once they are named, and bills them', async () => {
    const jev = await serve((body) =>
      jevReply(body, () => (body.state === 'easy' ? { code: 1 } : { code: 0.5, disk: 0.5 })),
    );
    const claude = await serve((body) => claudeReply(body, () => 'disk'));
    const env = {
      ANTHROPIC_API_KEY: 'a',
      ANTHROPIC_BASE_URL: claude.url,
      TYPESAFE_API_KEY: 't',
      TYPESAFE_BASE_URL: jev.url,
    };
    const project = projectWith(
      { 'config.json': '{"auditShare": 0}', 'culprit.json': '{"models": {"cheap": "anthropic/x"}}' },
      env,
    );
    const states = [{ state: 'easy' }, { state: 'hard' }];
    await project.feed('decide', states);
    expect([jev.requests, claude.requests]).toEqual([[], []]);

    project.env.CULPRIT_MODELS = 'anthropic,typesafe';
    expect((await project.feed('decide', states)).rows).toMatchObject([
      { answer: 'code', settledBy: 'decider' },
      { answer: 'disk', settledBy: 'cheap' },
    ]);
    expect([jev.requests[0].headers.authorization, claude.requests[0].headers['x-api-key']]).toEqual(['Bearer t', 'a']);
    const costs = await project.json('costs');
    expect(costs).toMatchObject([
      { model: 'claude-haiku-5-5', role: 'decide', calls: 3 },
      { model: 'jev-1.14.0', inputTokens: 2000, outputTokens: 120 },
    ]);
    expect(await project.json('costs')).toEqual(costs);

    await project.feed(
      'decide',
      [
        { state: 'easy', answer: 'code' },
        { state: 'hard', answer: 'code' },
      ],
      '--shadow',
    );
    expect((await project.run(['calibrate'])).stdout).toMatch(/too little data[\s\S]*from 0.99 +2 +50%/);
  });

  it('answers a line while its input is still open', async () => {
    const project = projectWith();
    const { child, done } = start(['decide', '--question', 'q.json', '--json'], {
      cwd: project.folder,
      env: project.env,
      input: null,
    });
    child.stdin.write(lines([{ state: 'x' }]));
    await once(child.stdout, 'data');
    child.stdin.end();
    expect((await done).rows).toHaveLength(1);
  });

  it('reads files as people save them, and names each bad row', async () => {
    const question = { Type: 'Choice', instructions: 'Why?', criteria: ['bad_code', 'disk'], max_error: 0.1 };
    const input =
      '{"State":"a","answer":"Bad code"}\r\n\r\nnonsense\r\n{"answer":"disk"}\r\n{"state":"b","answer":"cake"}';
    const { rows, stderr, status } = await projectWith({ 'q.json': utf16(JSON.stringify(question)) }).feed(
      'teach',
      utf16(input),
    );
    expect([rows, status]).toMatchObject([[{ examples: 1, maxError: 0.1 }], 1]);
    expect(stderr).toMatch(
      /stdin:3: not a line of JSON\n.*stdin:4: the state is missing\n.*stdin:5: the answer must be/,
    );
  });

  it.each([
    [{ 'q.json': '{"type": "poll"}' }, {}, 'q.json: "type" must be'],
    [{ 'q.json': '{' }, {}, 'q.json: not JSON'],
    [{ 'config.json': '{"dayUsd": "lots"}' }, {}, 'config.json: dayUsd'],
    [{}, { CULPRIT_CONFIG: 'gone.json' }, 'gone.json: no such file'],
    [{}, { CULPRIT_MODELS: 'antropic' }, 'not "antropic"'],
  ])('refuses %j %j', async (files, env, message) => {
    expect(await projectWith(files, env).feed('decide', [])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
  });
});
