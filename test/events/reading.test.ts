import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { BadInput } from '../../src/logs/bad-input.ts';
import { lineOf } from '../../src/logs/events/event.ts';
import { readOtlp } from '../../src/sources/events/otlp.ts';
import { EventReader } from '../../src/sources/events/reader.ts';

function read(text, mapping = {}, writtenAt = Date.UTC(2026, 5, 1)) {
  const problems = [];
  const onBadRow = ({ row, message }) => problems.push(`${row}: ${message}`);
  const reader = new EventReader({ mapping, writtenAt, onBadRow });
  for (const line of text.split('\n')) reader.push(line);
  reader.end();
  reader.refuseUndated();
  const events = reader.take();
  return { lines: events.map(lineOf), rows: events.map(({ n }) => n), problems };
}

const timesOf = (times, mapping) =>
  read(['time;message', ...times.map((time) => `${time};x`)].join('\n'), mapping).lines.map((line) =>
    line.slice(0, 19),
  );

describe('reading events', () => {
  it.each([
    '{"@timestamp":"2026-03-14T15:04:05Z","log":{"level":"ERROR"},"service":{"name":"db"},"message":"it broke"}',
    '{"level":50,"time":1773500645000,"app":"db","msg":"it broke"}',
    '{"__REALTIME_TIMESTAMP":"1773500645000000","PRIORITY":"3","SYSLOG_IDENTIFIER":"db","MESSAGE":"it broke"}',
    '{"ts":1773500645000000000,"severity":"err","logger":"db","text":"it broke"}',
    'Date,Time,Source,Level,Message\n3/14/2026,3:04:05 PM,db,Error,it broke',
    'Export of events\n\nsep=;\nTimestamp (UTC);Source;Level;Message\r\n14.03.2026 15:04:05;db;error;"it broke"\r\n;;;',
    'time\tsource\tlevel\tmessage\r14-Mar-26 15:04:05\tdb\terror\tit broke',
    '<11>1 2026-03-14T16:04:05+01:00 - db - - - \ufeffit broke',
    '<11>Mar 14 15:04:05 db: it broke',
    '2026-03-14 15:04:05,000 ERROR db: it broke',
    'ts=2026-03-14T15:04:05Z level=error component=db msg="it broke"',
    'time,source,level,message\n2026-03-14 15:04:05,db,[Ｅrror],it broke',
    `{"ts":1773500645,"PRIORITY":"3","SYSLOG_IDENTIFIER":"db","MESSAGE":[${[...Buffer.from('\u001b[31mit broke')]}]}`,
  ])('finds time, level, source and message in %j', (text) => {
    expect(read(text)).toMatchObject({ lines: ['2026-03-14T15:04:05.000Z ERROR db: it broke'], problems: [] });
  });

  it('takes mapped fields, and keeps the others, with long ids whole', () => {
    const row =
      '{"at":1773500645,"unit":{"id":"p1"},"a":"valve","b":"stuck","order":12345678901234567890,"time":"late"}';
    expect(read(row, { time: ['at'], source: ['unit.id'], message: ['a', 'b'] }).lines).toEqual([
      '2026-03-14T15:04:05.000Z INFO p1: valve stuck order=12345678901234567890 time=late',
    ]);
  });

  it.each([
    '14/03/2026 15:04:05',
    '2026/3/14 15:04:05',
    'March 14, 2026 3:04:05 PM',
    'Sat, 14 Mar 2026 15:04:05 GMT',
    '14/Mar/2026:16:04:05 +0100',
    'Sat Mar 14 15:04:05 UTC 2026',
    '46095,62783565',
    '1773500645.0',
  ])('reads the time %s', (time) => {
    expect(timesOf([time])).toEqual(['2026-03-14T15:04:05']);
  });

  it('learns the order of day and month from a later row, and never guesses it', () => {
    expect(timesOf(['01/02/2026 10:00', '13/02/2026 10:00'])[0]).toBe('2026-02-01T10:00:00');
    expect(timesOf(['01/02/2026 10:00', '01/13/2026 10:00'])[0]).toBe('2026-01-02T10:00:00');
    expect(timesOf(['01/02/2026 10:00'], { dateOrder: 'month-first' })).toEqual(['2026-01-02T10:00:00']);
    expect(() => timesOf(['01/02/2026 10:00'])).toThrow(/"01\/02\/2026 10:00" is ambiguous.*dateOrder/);
  });

  it('reads local times in the zone that is named, in winter and in summer', () => {
    expect(
      timesOf(['2026-01-05 12:00', '2026-07-05 12:00', '2026-07-05T12:00:00Z'], { timeZone: 'Europe/Berlin' }),
    ).toEqual(['2026-01-05T11:00:00', '2026-07-05T10:00:00', '2026-07-05T12:00:00']);
  });

  it("carries syslog's dates over the new year", () => {
    const { lines } = read(
      'Dec 31 23:59:00 h a: x\nJan  1 00:01:00 h a: x\nDec 31 23:59:30 h a: x',
      {},
      Date.UTC(2026, 0, 2),
    );
    expect(lines.map((line) => line.slice(0, 10))).toEqual(['2025-12-31', '2026-01-01', '2025-12-31']);
  });

  it('fails a bad row alone, under its line number', () => {
    const rows = [
      '2026-03-01,"two\nlines"',
      'soon,x',
      '2026-03-01,a,b',
      '2026-03-01,"open',
      '1.77E+12,x',
      '2026-03-01,5" disk',
    ];
    const { rows: kept, problems } = read(['time,message', ...rows.slice(0, 5), '2026-03-01,last'].join('\n'));
    expect(kept).toEqual([2, 8]);
    expect(problems.join('\n')).toMatch(
      /^4: "soon" is not a time.*\n5: 3 cells.*\n6: a quote is never closed\n7: .*rounded/,
    );
    expect(read(`time,message\n${rows[5]}`).lines[0]).toContain('5" disk');
  });

  const JAVA = ['java.io.IOException: closed', '\tat a.B.c(B.java:1)', 'Caused by: a.D', '\t... 3 more'];
  const PYTHON = [
    'Traceback (most recent call last):',
    '  File "a.py", line 1, in <module>',
    '    b[1]',
    'KeyError: 1',
  ];
  const GO = [
    'what it was doing',
    '',
    'goroutine 1 [running]:',
    'main.main()',
    '\t/a/main.go:5 +0x1d',
    'exit status 2',
  ];
  const stamped = (line) => `Mar 14 15:04:05 app: ${line}`;

  it.each([
    ['Java', JAVA, JAVA],
    ['Python', PYTHON, PYTHON],
    ['Go', GO, GO],
    ['Java, each frame stamped', JAVA.slice(1), JAVA.slice(1).map((line) => stamped(line.replace('\t', '#011')))],
    ['Python, each line stamped', PYTHON, PYTHON.map(stamped)],
  ])('joins a stack trace to its event: %s', (_, trace, written) => {
    const { lines, problems } = read([stamped('it broke'), ...written, stamped('next')].join('\n'));
    expect(problems).toEqual([]);
    expect(lines.map((line) => line.slice(35).split(' ⏎ '))).toEqual([
      ['it broke', ...trace.filter(Boolean).map((line) => line.trim())],
      ['next'],
    ]);
  });

  it('still fails a line that is of no trace, and a trace that is of no event', () => {
    const { rows, problems } = read([...JAVA, stamped('a'), 'nonsense', stamped('b')].join('\n'));
    expect([rows, problems]).toEqual([
      [5, 7],
      ['1: a stack trace with no event just before it', '6: not a line of syslog: it starts with no time'],
    ]);
  });

  it('redacts a private key that runs over several records', () => {
    const key = ['-----BEGIN PRIVATE KEY-----', 'Qk'.repeat(32), '-----END PRIVATE KEY-----'];
    expect(read(key.map(stamped).join('\n')).lines[1]).toMatch(/app: \[REDACTED\]$/);
  });

  it('redacts by the name of a field as well as by the look of a value', () => {
    const secrets = {
      password: 'correct horse',
      env: [{ name: 'API_TOKEN', value: 'swordfish' }],
      auth: { token: 'opensesame' },
    };
    const row = JSON.stringify({
      time: 1773500645,
      message: `pushed with ghp_${'a1'.repeat(18)} \u001b[31mnow`,
      ...secrets,
    });
    const { lines } = read(row);
    expect([...lines, ...read('time,password,message\n1773500645,correct horse,hi').lines].join()).not.toMatch(
      /horse|swordfish|sesame|ghp_/,
    );
    expect(lines[0]).toContain('pushed with [REDACTED] now');
  });

  it('redacts a card number, and no other long number', () => {
    const { lines } = read(
      'time,message,card,order\n2026-03-01,paid with 4111 1111 1111 1111,378282246310005,4111111111111112',
    );
    expect(lines[0]).toContain('paid with [REDACTED] card=[REDACTED] order=4111111111111112');
  });

  it("redacts a card's code", () => {
    expect(read('time,message,card_cvv\n2026-03-01,tried CVC: 987,123').lines[0]).toContain(
      'CVC: [REDACTED] card_cvv=[REDACTED]',
    );
  });

  it("reads rsyslog's and journalctl's own marks, and leaves what only looks like one", () => {
    const messages = ['message repeated 3 times: [ it broke]', 'it broke#012#011at a.B(B.java:1)', 'order #012 left'];
    const { lines, problems } = read(['-- Boot 1f3a --', ...messages.map(stamped)].join('\n'));
    expect([problems, ...lines.map((line) => line.slice(35))]).toEqual([
      [],
      'it broke repeated=3',
      'it broke ⏎ \tat a.B(B.java:1)',
      'order #012 left',
    ]);
  });

  it('gives back any message that a CSV writer has quoted', () => {
    const message = fc.stringMatching(/^[a-c][a-c ,;"']{0,20}[a-c"]$/);
    fc.assert(
      fc.property(fc.array(message, { minLength: 1 }), fc.constantFrom(',', ';'), (messages, mark) => {
        const rows = messages.map((text) => `2026-03-01${mark}"${text.replaceAll('"', '""')}"`);
        expect(read([`time${mark}message`, ...rows].join('\n')).lines.map((line) => line.slice(33))).toEqual(messages);
      }),
      { seed: 1 },
    );
  });

  it('meets any text with events or with a message', () => {
    const piece = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('\n', '"', ',', '{"time":', '1773500645', '}', '<9>1 ', 'Mar 1 01:02:03 ', '1/2/26'),
    );
    fc.assert(
      fc.property(fc.constantFrom('', 'time,message\n'), fc.array(piece), (header, pieces) => {
        try {
          expect(read(header + pieces.join('')).lines.join('')).not.toMatch(/[\n\r]/);
        } catch (error) {
          if (!(error instanceof BadInput)) throw error;
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  // The fixtures are what OpenTelemetry's own exporters for Node sent.
  it.each([
    ['json', 'logs.json'],
    ['protobuf', 'logs.pb'],
  ])('reads OTLP in %s', (encoding, name) => {
    const { events } = readOtlp(readFileSync(new URL(`../fixtures/otlp/${name}`, import.meta.url)), encoding, {});
    expect(events.map(lineOf)).toEqual([
      '2026-03-02T12:00:00.000Z ERROR checkout: ledger is out of balance by 12 € attempt=3 ratio=0.5 ok=false tags=["a","b"] password=[REDACTED] host.name=web-1',
      '2026-03-02T12:00:01.500Z INFO checkout: cart saved cart.items=2 host.name=web-1',
    ]);
  });
});
