import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Audit } from '../../src/loop/audit/audit.ts';
import { readTranscript } from '../../src/loop/transcripts/read.ts';
import { culprit } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { bash, claudeRows, codexRows, edit, toLines } from '../support/transcripts.ts';

/** One step at Sonnet 4's prices. */
const STEP_USD = (10 * 3 + 1000 * 3.75 + 20_000 * 0.3 + 100 * 15) / 1e6;
const STEPS = [
  'Fix it',
  { tool: 'Grep' },
  bash('sed -n 1,9p a.py'),
  edit('a.py'),
  bash('pytest -q'),
  bash('git push'),
  {},
];

async function reportOn(...files) {
  const audit = new Audit();
  for (const rows of files) audit.add((await readTranscript([Buffer.from(toLines(rows))])).transcript);
  return audit.report();
}

test('sorts and prices the steps, and counts damaged lines', async () => {
  const cwd = folderWith({
    'p/a.jsonl': `${toLines(claudeRows(STEPS))}{"type":"assis\n`,
    'p/history.jsonl': '{"display":"hi"}\n',
  });
  const { rows, status, stderr } = await culprit(['audit', '--json', 'p', 'p/a.jsonl'], { cwd });
  expect(status).toBe(0);
  expect(stderr).toContain('1 damaged line, the first at p/a.jsonl:13');
  expect(rows).toMatchObject([
    {
      tokens: { input: 60, output: 600, cacheWrite: 6000, cacheRead: 120_000 },
      usd: expect.closeTo(6 * STEP_USD, 8),
      buckets: { choice: { steps: 2 }, generation: { steps: 2 }, rule: { steps: 1 }, irreversible: { steps: 1 } },
      transcripts: 1,
    },
  ]);
  expect((await culprit(['audit', 'p'], { cwd })).stdout).toMatch(/Estimated savings.*\n +~\$0\.0075/);
});

test("reads the agents' own folders by default, and a bad path fails alone", async () => {
  const home = folderWith({
    '.codex/sessions/2027/a.jsonl': toLines(codexRows([{ cmd: 'ls' }])),
    'notes.txt': 'hello',
  });
  const env = { HOME: home, CLAUDE_CONFIG_DIR: '', CODEX_HOME: '' };
  expect((await culprit(['audit', '--json'], { env })).rows).toMatchObject([{ steps: 1 }]);
  const { rows, status, stderr } = await culprit(['audit', '--json', 'gone', 'notes.txt', join(home, '.codex')], {
    cwd: home,
  });
  expect([status, rows[0].steps]).toEqual([1, 1]);
  expect(stderr).toMatch(/gone: no such file\n.*notes.txt: not a transcript/);
});

test('counts an answer once, by its largest usage, however it is repeated', async () => {
  const rows = claudeRows(STEPS);
  const early = rows
    .filter(({ type }) => type === 'assistant')
    .map((row) => ({
      ...row,
      message: { ...row.message, content: [], usage: { ...row.message.usage, output_tokens: 1 } },
    }));
  const replayed = claudeRows(STEPS, { isSidechain: true, requestId: 'other' });
  const all = [...rows, ...early];
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(all, { minLength: all.length }), async (shuffled) => {
      expect((await reportOn(replayed, shuffled, rows)).tokens).toEqual({
        input: 60,
        output: 600,
        cacheWrite: 6000,
        cacheRead: 120_000,
      });
    }),
    { numRuns: 20 },
  );
});

test("counts Codex's repeated totals and a fork's copied start once", async () => {
  const steps = [{ cmd: 'rg x' }, { patch: 'a.py' }];
  const report = await reportOn(
    codexRows([...steps, { cmd: 'pytest' }], { id: 'b', forked_from_id: 'a' }),
    codexRows(steps),
    codexRows([steps[0]], { id: 'c' }),
  );
  expect(report).toMatchObject({
    tokens: { input: 1600, cacheRead: 2400, output: 200 },
    buckets: { choice: { steps: 2 }, rule: { steps: 1 } },
  });
  expect(report.usd).toBeCloseTo((1600 * 1.75 + 2400 * 0.175 + 200 * 14) / 1e6, 8);
});

test('prices the one-hour cache, and calls an unknown price unknown', async () => {
  const hour = await reportOn(claudeRows([{ usage: { cache_creation: { ephemeral_1h_input_tokens: 1000 } } }]));
  expect(hour.usd).toBeCloseTo(STEP_USD + (1000 * (6 - 3.75)) / 1e6, 8);
  expect(await reportOn(claudeRows([{ model: 'homegrown' }]))).toMatchObject({
    usd: null,
    unpriced: ['homegrown'],
    savings: [],
  });
});

test('estimates a lost cache at the difference between a write and a read', async () => {
  const { savings } = await reportOn(
    claudeRows([{}, { usage: { cache_read_input_tokens: 0, cache_creation_input_tokens: 22_000 } }]),
  );
  expect(savings).toMatchObject([
    { change: expect.stringContaining('cache'), estimatedUsd: expect.closeTo((21_010 * 3.45) / 1e6, 8) },
  ]);
});

test.each([
  ["sed -i 's/a/b/' a.py && pytest", 'generation'],
  ['which eslint', 'choice'],
  ['npx eslint .', 'rule'],
])('a step that runs %s is %s', async (command, bucket) => {
  expect((await reportOn(claudeRows([bash(command)]))).buckets[bucket].steps).toBe(1);
});
