import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { withoutDrift } from '../../src/triage/near/likeness.ts';
import { differenceThatMatters, wordKeys } from '../../src/triage/near/wording.ts';

const error = (text) => ({ kind: 'error', text });

describe('differences that matter', () => {
  it.each([
    ["Error: Cannot find module 'pg'", "Error: Cannot find module 'redis'", 'another package or symbol'],
    ['ReferenceError: taxRate is not defined', 'ReferenceError: total is not defined', 'another package or symbol'],
    ["KeyError: 'user'", "KeyError: 'price'", 'another package or symbol'],
    ['./a.go: undefined: Foo', './a.go: undefined: Bar', 'another package or symbol'],
    ['Request failed with status code 429', 'Request failed with status code 503', 'another status or exit code'],
    ['the worker process ended: exit 137', 'the worker process ended: exit 1', 'another status or exit code'],
    ['could not open the lock: ENOENT', 'could not open the lock: EACCES', 'another status or exit code'],
    ["Error: Cannot find module 'pg'", "Error: Cannot resolve module 'pg'", undefined],
    ['operator does not exist: bigint = character varying', 'migration type mismatch on installation_id', undefined],
  ])('%s / %s', (a, b, difference) => expect(differenceThatMatters(error(a), error(b))).toBe(difference));

  it('include another test', () => {
    const [a, b] = ['adds', 'removes'].map((name) => ({ kind: 'test', text: `cart ${name}\nexpected 1 to be 2` }));
    expect(differenceThatMatters(a, b)).toBe('another test');
  });
});

describe('drift', () => {
  it("takes a version's tail, and never a name", () => {
    const [name, part] = [fc.stringMatching(/^[a-z]{2,8}(-[a-z]{2,8})?$/), fc.nat(99)];
    fc.assert(
      fc.property(name, name, part, part, (a, b, minor, patch) => {
        const loose = (lib, version) => withoutDrift(`cannot read ${lib}-${version}.jar`);
        expect(loose(a, `3.${minor}.${patch}`)).toBe(loose(a, '3.0.0'));
        expect(loose(a, `4.${minor}.${patch}`)).not.toBe(loose(a, '3.0.0'));
        expect(loose(a, '3.0.0') === loose(b, '3.0.0')).toBe(a === b);
      }),
    );
  });

  it('leaves similar wordings a key in common', () => {
    const keys = wordKeys(error('the queue of pending orders could not be drained before the worker shut down'));
    const shared = (text) => wordKeys(error(text)).filter((key) => keys.includes(key)).length;
    expect(shared('the queue of pending orders could not be drained before the worker stopped')).toBeGreaterThan(0);
    expect(shared('a certificate has expired')).toBe(0);
  });
});
