import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { visibleText } from '../../src/logs/read/terminal.ts';
import { fixture, utf16 } from '../support/files.ts';
import { fingerprintsOf, githubLog, read } from '../support/logs.ts';

const clean = githubLog(fixture('tools/jest.a1.log'));
const rows = clean.split('\n');
const withRow = (row) =>
  Buffer.concat(
    [rows.slice(0, 4).join('\n'), '\n', row, '\n', rows.slice(4).join('\n')].map((part) => Buffer.from(part)),
  );

describe('a log as it gets saved', () => {
  it.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\ufeff${clean}`],
    ['a byte-order mark on each line', rows.map((row) => `\ufeff${row}`).join('\n')],
    ['UTF-16 from PowerShell', utf16(clean.replaceAll('\n', '\r\n'))],
    ['big-endian UTF-16', utf16(clean).swap16()],
    ['invalid bytes', withRow(Buffer.from([0x63, 0xff, 0xc3, 0x28, 0x80]))],
    ['a 5 MB line', withRow('{"error":"failed","data":"abc"},'.repeat(160_000))],
    ['no final newline', clean.trimEnd()],
  ])('gives the same symptoms with %s', async (_, content) => {
    expect(await fingerprintsOf(content)).toEqual(await fingerprintsOf(clean));
  });

  it('reads the same however the bytes are cut up', async () => {
    const whole = await read(clean);
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 1, max: 300 }), fc.boolean(), async (size, wide) => {
        expect((await read(wide ? utf16(clean) : clean, size)).lines).toEqual(whole.lines);
      }),
      { numRuns: 25 },
    );
  });

  it('numbers lines by \\n alone', async () => {
    const { lines } = await read('one\r\n10%\r50%\rdone\n\u2028three\x0c\n\nfive');
    expect(lines.map(({ n, text }) => [n, text.trim()])).toEqual([
      [1, 'one'],
      [2, 'done'],
      [3, 'three'],
      [4, ''],
      [5, 'five'],
    ]);
  });

  it.each([
    ['', 'the log is empty'],
    ['\n \r\n', 'the log is empty'],
    [Buffer.from(Array.from({ length: 4000 }, (_, index) => (index * 37) % 256)), 'binary data'],
  ])('refuses what is no log (%#)', async (content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });
});

describe('terminal output', () => {
  it.each([
    ['\x1b[1;31merror\x1b[0m: no', 'error: no'],
    ['^[[31mFAIL^[[0m', 'FAIL'],
    ['\x1b]8;;https://example.com\x07link\x1b]8;;\x07', 'link'],
    ['spin |\b/\b-\bok', 'spin ok'],
    ['1/3\x1b[1G3/3\r', '3/3'],
  ])('%j reads %j', (raw, text) => expect(visibleText(raw)).toBe(text));

  it('never keeps a control character', () => {
    const unit = fc.constantFrom('\x1b', '[', ']', '\x07', '\x9b', '\r', '\b', '\u202e', '3', ';', 'm', 'a', '\0');
    fc.assert(fc.property(fc.string({ unit, maxLength: 40 }), (raw) => !/[\p{Cc}\u202e]/u.test(visibleText(raw))));
  });
});
