import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseManifestRow } from '../../src/sources/manifest-row.ts';

const row = { id: '812', repo: 'acme/web', job: 'test', status: 'failed', time: '2026-02-25T09:14:00Z' };
const parse = (changes) => parseManifestRow(JSON.stringify({ ...row, ...changes }));

describe('a manifest row', () => {
  it.each([
    { id: 812 },
    { status: 'FAILURE' },
    { status: ' timed_out ' },
    { time: '2026-02-25 09:14' },
    { time: '2026/2/25 9:14:00 UTC' },
    { time: '2026-02-25T10:14:00+01:00' },
    { time: 'Wed, 25 Feb 2026 09:14:00 GMT' },
    { time: 1772010840 },
    { time: '1772010840000' },
    { job: undefined, Job: 'test' },
    { branch: null, commit: '' },
  ])('means the same with %j', (changes) => expect(parse(changes)).toEqual(parse({})));

  it.each([
    [{ time: '02/03/2026' }, 'could be day or month first'],
    [{ time: '2026-02-30' }, 'is not a time'],
    [{ status: 'running' }, '"status" must be passed, failed or cancelled'],
    [{ repo: undefined }, '"repo" is missing'],
    [{ id: 2 ** 60 }, 'put it in quotes'],
  ])('is refused with %j', (changes, cause) => expect(() => parse(changes)).toThrow(cause));

  it('fails only as bad input, whatever it holds', () => {
    const field = fc.constantFrom(...Object.keys(row), 'junit', 'log', 'pullRequest', 'commit');
    fc.assert(
      fc.property(fc.dictionary(field, fc.jsonValue()), (changes) => {
        try {
          expect(parse(changes).time).toBeGreaterThan(0);
        } catch (error) {
          expect(error.name).toBe('BadInput');
        }
      }),
    );
  });
});
