import { describe, expect, it } from 'vitest';
import { Random } from '../../src/example/random.ts';
import { Kinds } from '../../src/logs/events/kinds.ts';
import { shapeOf } from '../../src/logs/events/shape.ts';
import { departuresIn } from '../../src/triage/events/departures.ts';
import { endOfLearning } from '../../src/triage/events/routine.ts';
import { Series } from '../../src/triage/events/series.ts';

const NAMES = ['ana', 'bo', 'chidi', 'dara', 'emil', 'fred'];

function areOneKind(a, b, past = []) {
  const kinds = new Kinds().learn([...past, a].map(shapeOf)).learn([shapeOf(b)]);
  return kinds.of(shapeOf(a)) === kinds.of(shapeOf(b));
}

describe('kinds of event', () => {
  const past = NAMES.map((name) => `session of ${name} was renewed`);

  it.each([
    ['read 12 kB from /a/b in 3 ms', 'read 1.5 MB from https://x.test/c in 2 s'],
    ['lease 9f3a-11 for fe80::1 until Mon 3 Mar', 'lease abcdef for 10.0.0.1 until Tue 14 Apr'],
    ['session of ana was renewed', 'session of zoltan was renewed'],
    ['made dara an owner', 'made zoltan an owner'],
    ['parcel sent to Oslo today', 'parcel sent to New York today'],
    ['key SHA256:xzLbn//1h6cz5HFUM7+a ok', 'key SHA256:KGzLAIawwzcvCDmligQcUx ok'],
    ['removed 1 row', 'removed 7 rows'],
    ['GET /a 200 fast', 'GET /b/7 204 fast'],
    ['用户12登录成功', '用户907登录成功'],
  ])('takes "%s" and "%s" for one', (a, b) => {
    expect(areOneKind(a, b, past)).toBe(true);
  });

  it.each([
    ['GET /a 200 fast', 'GET /a 503 fast'],
    ['worker ended with exit code 1', 'worker ended with exit code 137'],
    ['session of ana was renewed', 'session of ana was stolen'],
    ['session of ana was renewed', 'session of NullPointerException was renewed'],
    ['amount=3 status=approved shop=x', 'amount=3 status=reversed shop=x'],
    ['getUserByIdOrName ran', 'dropAllTablesAtOnce ran'],
    ['{"level":"info","msg":"key was read"}', '{"level":"info","msg":"key was wiped"}'],
    ['Payment Approved', 'Payment Reversed'],
    ['用户12登录成功', '用户12登录失败'],
  ])('keeps "%s" and "%s" apart', (a, b) => {
    expect(areOneKind(a, b, past)).toBe(false);
  });

  it('takes no verb for a name, however many there are', () => {
    const verbs = ['opened', 'closed', 'accepted', 'resumed', 'paused', 'drained'].map(
      (verb) => `link ${verb} by peer`,
    );
    expect(areOneKind(verbs[0], 'link hijacked by peer', verbs)).toBe(false);
  });

  it('learns two names that never come together twice', () => {
    const random = new Random(1);
    const word = () => Array.from({ length: 7 }, () => random.pick([...'ghjkmpqrstvwxz'])).join('');
    const [a, b, ...many] = Array.from({ length: 40 }, () => `moved ${word()} into folder ${word()} quietly`);
    expect(areOneKind(a, b, many)).toBe(true);
  });
});

describe('departures from a routine', () => {
  const WIDTH = 300_000;
  const daytime = (hour) => (hour % 24 >= 8 && hour % 24 < 18 ? 1 : 0.05);
  const between = (from, until, rate) => (hour) => (hour >= from && hour < until ? rate : 0);

  /** Ten days of a steady kind and one of these rates, which are in events for each five minutes. */
  function raised(rate, steady = () => 30) {
    const random = new Random(5);
    const draw = (mean) => Array.from({ length: mean * 4 }).filter(() => random.chance(0.25)).length;
    const tallyOf = (kind, rateAt) => {
      const counts = Array.from({ length: 2880 }, (_, bucket) => [bucket, draw(rateAt(bucket / 12))]);
      return {
        kind,
        isError: false,
        isOld: false,
        series: new Series(
          WIDTH,
          counts.filter(([, count]) => count),
        ),
      };
    };
    const tallies = [tallyOf('steady', steady), tallyOf('it', rate)];
    const all = new Series(
      WIDTH,
      tallies.flatMap(({ series }) => [...series.counts]),
    );
    const found = departuresIn({ tallies, all, learnsUntil: endOfLearning(all) }, 0, () => false);
    return [...new Set(found.map(({ what, kind }) => `${what} ${kind}`.trim()))];
  }

  it.each([
    ['office hours', (hour) => 40 * daytime(hour)],
    ['office hours and a weekend', (hour) => 40 * daytime(hour) * (Math.floor(hour / 24) % 7 < 2 ? 0.1 : 1)],
    ['a nightly job', (hour) => between(2, 2.2, 200)(hour % 24)],
    ['a weekly job', (hour) => between(50, 50.2, 50)(hour % 168)],
  ])('raises nothing for %s', (_, rate) => {
    expect(raised(rate)).toEqual([]);
  });

  it("raises a day's rate in the night", () => {
    expect(raised((hour) => 40 * daytime(hour) + between(218, 219, 60)(hour))).toEqual(['surge it']);
  });

  it('raises a rate that stays high', () => {
    expect(raised((hour) => (hour > 200 ? 25 : 5))).toEqual(['surge it']);
  });

  it('raises an incident long before the end', () => {
    expect(raised(between(60, 60.2, 10))).toEqual(['new it']);
  });

  it('raises a kind that falls silent, but not for an outage of the whole stream', () => {
    const outage = (rate) => (hour) => rate - between(200, 210, rate)(hour);
    expect([raised(outage(5)), raised(outage(5), outage(30))]).toEqual([['silence it'], []]);
  });

  it('raises a flood of all kinds once', () => {
    const flood = (rate) => (hour) => rate + between(200, 201, rate * 9)(hour);
    expect(raised(flood(5), flood(30))).toEqual(['flood']);
  });
});

describe('a lone event late in a stream', () => {
  /** A steady kind over a thousand minutes, and these one-offs in its first half. */
  function isRaised({ events, oneOffs, isError = false }) {
    const tallyOf = (kind, counts) => ({ kind, isError, isOld: false, series: new Series(60_000, counts) });
    const steady = Array.from({ length: 1000 }, (_, minute) => [minute, events / 1000]);
    const tallies = [
      tallyOf('steady', steady),
      ...oneOffs.map((kind, at) => tallyOf(kind, [[200 + at, 1]])),
      tallyOf('shared with the world', [[900, 1]]),
    ];
    const all = new Series(
      60_000,
      tallies.flatMap(({ series }) => [...series.counts]),
    );
    return departuresIn({ tallies, all, learnsUntil: endOfLearning(all) }, 0, () => false).length > 0;
  }
  const forms = (start) => NAMES.map((name) => `${start} ${name} and others`);

  it.each([
    ['a young stream that has had two one-offs', false, { events: 2000, oneOffs: ['a', 'b'] }],
    ['the same, if it is an error', true, { events: 2000, oneOffs: ['a', 'b'], isError: true }],
    ['a young stream that has had one', true, { events: 2000, oneOffs: ['a'] }],
    ['a long stream that has had two', true, { events: 100_000, oneOffs: ['a', 'b'] }],
    ['many forms of another message', true, { events: 100_000, oneOffs: forms('sent to') }],
    ['many forms of its own message', false, { events: 100_000, oneOffs: forms('shared with') }],
  ])('after %s, is raised: %s', (_, expected, stream) => {
    expect(isRaised(stream)).toBe(expected);
  });
});
