import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mask } from '../../src/logs/mask.ts';
import { safeText } from '../../src/logs/read/redact.ts';
import { read } from '../support/logs.ts';

const textOf = (chars, minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(...chars), minLength, maxLength, size: 'max' });
const words = fc
  .array(fc.constantFrom('build', 'Error:', 'naïve', '失败', '🙂', 'src/a.ts', "it's", '(x)', '42'), {
    minLength: 1,
    maxLength: 6,
  })
  .map((list) => `> ${list.join(' ')} ends`);
const orRefusal = (reading) =>
  reading.then(
    ({ lines }) => lines,
    (error) => (error.name === 'BadInput' ? error.message : Promise.reject(error)),
  );

describe('the reader', () => {
  const MARKS = [
    ...[
      '\n',
      '\n',
      '\r\n',
      '\r',
      '\0',
      '\b',
      '\t',
      ' ',
      '\ufeff',
      '\u2028',
      '\x1b',
      '\x1b[31m',
      '\x1b[1G',
      '\x07',
      'é',
      'a',
    ],
    ...['2026-03-02T10:00:00.1234567Z ', '2026-13-45T99:00:00Z ', '2026-03-02T10:00:00.123456Z 01O+', 'job\tstep\t'],
    ...[
      '##[group]Run ',
      '##[endgroup]',
      '##[error]',
      "Current runner version: '2.321.0'",
      'Running with gitlab-runner 17',
    ],
    ...['section_start:1:a\r', 'travis_fold:start:a\r', '[Pipeline] { (', '\x1b_bk;t=1772000000000\x07', '--- '],
  ];

  it('gives any mix of marks a clean line for each \\n, however it is cut up, or names why not', async () => {
    await fc.assert(
      fc.asyncProperty(textOf(MARKS, 0, 60), fc.integer({ min: 1, max: 40 }), async (marks, size) => {
        const log = `the job starts\n${marks}\nthe job ends`;
        const { lines } = await read(log);
        expect(lines.map(({ n }) => n)).toEqual(log.split('\n').map((_, at) => at + 1));
        for (const { text, step, time } of lines) {
          expect(text + step).not.toMatch(/(?!\t)\p{Cc}/u);
          expect(time).toBeGreaterThanOrEqual(0);
        }
        expect((await read(log, size)).lines).toEqual(lines);
      }),
    );
  });

  it('reads any bytes, or refuses them as bad input', async () => {
    await fc.assert(
      fc.asyncProperty(fc.uint8Array({ maxLength: 300 }), async (bytes) => {
        expect((await orRefusal(read(bytes))).length).toBeGreaterThan(0);
      }),
    );
  });

  it('loses no text to any kind of line ending without saying so', async () => {
    const log = fc.uniqueArray(words, { minLength: 2, maxLength: 8, selector: (text) => text.replace(/\P{L}/gu, '') });
    await fc.assert(
      fc.asyncProperty(
        log,
        fc.constantFrom('\n', '\r\n', '\r'),
        fc.constantFrom('', '\n', '\r'),
        async (rows, end, last) => {
          const lines = await orRefusal(read(rows.join(end) + last, 7));
          if (end === '\r') expect(lines).toContain('its lines end in CR alone');
          else expect(lines.map(({ text }) => text)).toEqual(rows);
        },
      ),
    );
  });
});

describe('the masker', () => {
  const whole = (min, max) => fc.integer({ min, max });
  const time = fc.date({ min: new Date('2001-01-01'), max: new Date('2099-01-01'), noInvalidDate: true });
  const NOISES = [
    time.map((date) => date.toISOString()),
    time.map((date) => date.toUTCString()),
    fc.uuid(),
    textOf('0123456789abcdef', 38, 38).map((digits) => `commit ${digits}a1`),
    whole(32_768, 60_999).map((port) => `localhost:${port}`),
    fc.tuple(whole(0, 255), whole(1, 254)).map(([net, host]) => `10.1.${net}.${host}`),
    whole(1, 99_999).map((ms) => `after ${ms / 100}s`),
    whole(1, 9999).map((line) => `src/cart.ts:${line}:${line % 80}`),
    whole(1, 4_000_000).map((pid) => `pid ${pid}`),
    textOf('abcXYZ019_', 6, 12).map((name) => `/tmp/tmp${name}/out.json`),
  ];
  const twoRuns = fc
    .array(fc.oneof(...NOISES.map((noise) => fc.tuple(noise, noise))), { minLength: 1, maxLength: 5 })
    .map((pairs) => [0, 1].map((run) => pairs.map((pair) => pair[run]).join(' and ')));

  it('makes two runs of one fault the same', () => {
    fc.assert(
      fc.property(twoRuns, ([first, second]) => void expect(mask(`Error: ${first}`)).toBe(mask(`Error: ${second}`))),
    );
  });

  it('keeps what tells causes apart, whatever noise is around it', () => {
    const cause = fc.oneof(
      whole(400, 599).map((status) => `HTTP ${status}`),
      whole(1, 255).map((code) => `exit code ${code}`),
      textOf('abcdefgxyz-', 3, 20).map((name) => `Cannot find module '${name}'`),
      fc.tuple(whole(0, 30), whole(0, 99)).map(([major, minor]) => `needs react@${major}.${minor}.0`),
      whole(1000, 9999).map((code) => `TS${code}`),
    );
    fc.assert(
      fc.property(
        twoRuns,
        cause,
        ([before, after], said) => void expect(mask(`${before} gave ${said} near ${after}`)).toContain(said),
      ),
    );
  });
});

describe('the redactor', () => {
  const ALPHANUMERIC = 'abcdefghijkXYZQW0123456789';
  const secret = textOf(`${ALPHANUMERIC}-_.+!~%`, 8, 60).map((middle) => `q7${middle}Z9`);
  const name = fc.constantFrom('DB_PASSWORD', 'apiKey', 'client_secret', 'NPM_TOKEN', 'x-api-key', 'passphrase');
  const SETTINGS = [
    (key, value) => `${key}=${value}`,
    (key, value) => `export ${key}='${value}'`,
    (key, value) => `${key}: ${value}`,
    (key, value) => JSON.stringify({ [key]: value }),
    (key, value) => JSON.stringify(JSON.stringify({ [key]: value })),
    (key, value) => `https://example.com/?a=1&${key}=${value}&b=2`,
    (key, value) => `\x1b[1m${key}\x1b[0m = "${value}"`,
    (_, value) => `Authorization: Bearer ${value}`,
    (_, value) => `redis://user:${value}@cache:6379/0`,
    (_, value) => `deploy --password ${value}`,
  ];
  const leaks = fc
    .tuple(fc.constantFrom(...SETTINGS), name, secret, words)
    .map(([setting, key, value, prose]) => ({ value, text: `${prose} ${setting(key, value)}` }));

  it('leaves no part of a named secret, however many share a line or a text', () => {
    fc.assert(
      fc.property(fc.array(leaks, { minLength: 1, maxLength: 4 }), fc.constantFrom(' ', '\n'), (all, gap) => {
        const text = all.map((leak) => leak.text).join(gap);
        const safe = safeText(text);
        expect(safe).not.toMatch(/q7|Z9/);
        expect(safe.split('\n')).toHaveLength(text.split('\n').length);
      }),
      { numRuns: 1000 },
    );
  });

  it('changes nothing the second time, as when an upload is read by the server', () => {
    fc.assert(fc.property(leaks, ({ text }) => void expect(safeText(safeText(text))).toBe(safeText(text))));
  });

  it('leaves text with no secret as it is', () => {
    fc.assert(fc.property(words, (text) => safeText(text) === text));
  });
});
