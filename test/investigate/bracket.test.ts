import { expect, it } from 'vitest';
import { bracketOf } from '../../src/investigate/bracket.ts';

/** `outcomes` has an x for each failure and a dot for each pass. */
function bracketFor(outcomes) {
  const runs = [...outcomes].map((outcome, time) => ({
    name: 'test',
    branch: 'main',
    commit: String(1_000_000 + time),
    status: outcome === 'x' ? 'failed' : 'passed',
    time,
  }));
  const hits = runs.filter(({ status }) => status === 'failed');
  return bracketOf(runs, new Set(hits), hits[0], { isOnDefault: () => true, onSameCode: () => [] });
}

it('trusts the passes before an intermittent failure only if they are too many to be luck', () => {
  expect(bracketFor('................x..x..x').quietBefore).toBe(true);
  expect(bracketFor('...x..x..x').quietBefore).toBe(false);
  expect(bracketFor('................x..x').quietBefore).toBe(false);
});
