import fc from 'fast-check';
import stringWidth from 'fast-string-width';
import { expect, test } from 'vitest';
import { truncate } from '../../src/cli/render/layout.ts';

test('text is cut to its columns, and never inside a character', () => {
  expect(truncate('a › 名前,年齢,住所', 10)).toBe('a › 名前,…');
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '›', '名', '🤖', '𠮷', 'é'), maxLength: 40 });
  fc.assert(
    fc.property(text, fc.integer({ min: 3, max: 30 }), (whole, width) => {
      const cut = truncate(whole, width);
      expect(stringWidth(cut)).toBeLessThanOrEqual(width);
      expect(cut.isWellFormed() && whole.startsWith(cut.replace(/…$/, ''))).toBe(true);
    }),
    { seed: 1 },
  );
});
