import { expect, test } from 'vitest';
import { Loop } from '../../src/loop/index.ts';
import { scripted } from '../support/cascade.ts';
import { folderWith } from '../support/files.ts';

const loopWith = (options) => new Loop({ data: folderWith(), auditShare: 0, refit: false, ...options });

test.each([
  [{ task: 'Find where orders are saved' }, 'cheap'],
  [{ task: 'Find and fix the race' }, 'frontier'],
  [{ task: 'Read the spec and build the parser' }, 'frontier'],
  [{ task: 'Find the callers\nList each caller of total. Port them to the new API.' }, 'frontier'],
  [{ task: 'Find the routes and their handlers. Return the paths.' }, 'cheap'],
  [{ kind: 'edit' }, 'mid'],
  [{ kind: 'edit', files: 9 }, 'frontier'],
  [{ kind: 'read', failed: ['cheap'] }, 'mid'],
  [{ kind: 'edit', failed: ['mid'] }, 'frontier'],
  [{ kind: 'edit', failed: ['frontier', 'frontier'] }, 'ask'],
  [{ kind: 'mechanical', irreversible: true }, 'ask'],
])('%j goes to %s', async (step, tier) => {
  expect((await loopWith().route({ task: 'The step', ...step })).tier).toBe(tier);
});

test.each([{ failed: ['haiku'] }, { kind: 'Edit' }, { context: { tier: 'opus', tokens: 9 } }])(
  '%j is refused',
  async (step) => {
    await expect(loopWith().route({ task: 'Find it', ...step })).rejects.toThrow('is not one of');
  },
);

test('stays where the cache is, unless moving pays or is needed', async () => {
  const route = (kind, tier, tokens, more) =>
    loopWith().route({ task: 'The step', kind, context: { tier, tokens }, ...more });
  const stay = await route('edit', 'frontier', 80_000);
  expect(stay.tier).toBe('frontier');
  expect(stay.switchUsd).toBeCloseTo((80_000 * (2.5 - 0.1)) / 1e6);
  expect((await route('edit', 'frontier', 2000)).tier).toBe('mid');
  expect((await route('edit', 'frontier', 80_000, { turns: 40 })).tier).toBe('mid');
  expect((await route('debug', 'cheap', 80_000)).tier).toBe('frontier');
});

test("a model routes what the rules can't, but not below a tier that failed", async () => {
  const loop = loopWith({ cheap: scripted(() => ['cheap', 1]) });
  expect(await loop.route({ task: 'Bump the year' })).toMatchObject({ tier: 'cheap', settledBy: 'cheap' });
  expect((await loop.route({ task: 'Bump the year', failed: ['cheap'] })).tier).toBe('mid');
});

test('costs show what a failed step on a lower tier wasted', async () => {
  const loop = loopWith();
  const call = (usd) => ({
    model: 'm',
    usd,
    ms: 1,
    inputTokens: 9,
    outputTokens: 1,
    cacheReadTokens: 0,
    cacheWriteTokens: 0,
  });
  await loop.settle(await loop.route({ task: 'Edit', kind: 'edit' }), { worked: false, calls: [call(0.1)] });
  await loop.settle(await loop.route({ task: 'Edit', kind: 'edit', failed: ['mid'] }), {
    worked: true,
    calls: [call(0.3)],
  });
  expect(await loop.cascade.costs()).toMatchObject([
    { role: 'write', tier: 'frontier', usd: 0.3 },
    { role: 'rework', tier: 'mid', usd: 0.1 },
  ]);
});
