import { wordingIn } from '../logs/events/event.ts';
import { quote } from '../logs/line.ts';
import {
  type EventLine,
  eventLines,
  FOREVER,
  isSelected,
  type Selection,
  volumeOf,
} from '../store/clickhouse/events.ts';
import { factsOf } from '../store/clickhouse/jobs.ts';
import { type Job, keyOf } from '../store/job.ts';
import type { Issue } from '../store/postgres/issues.ts';
import type { Store } from '../store/store.ts';
import { Catalogue } from '../triage/events/catalogue.ts';
import { type Episode, HOUR_MS } from '../triage/events/episode.ts';
import { DAY_MS } from '../triage/history.ts';
import type { Difference, Evidence, Finding } from './finding.ts';

const SAMPLE = 500;
const QUOTED = 4;
const PAST_MS = 7 * DAY_MS;
/** One event has no rate, so a rate is taken over a minute at least. */
const LEAST_MS = 60_000;
const MOST_SHARED = 0.6;
const CLEAR_GAP = 0.4;
const ENOUGH_EVENTS = 3;
const MAX_DIFFERENCES = 4;

const rounded = (value: number): number => Number(value.toPrecision(3));
const figure = (value: number): string => value.toLocaleString('en-US');

/** In how many of these events each source and word stands. */
function tally(lines: EventLine[], ignored: Set<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { source, text } of lines) {
    const words = wordingIn(text.slice(0, 2000), source)
      .split(/[\s,;()]+/)
      .filter((word) => word.length > 2 && !ignored.has(word));
    for (const fact of new Set([`source ${source}`, ...words.map((word) => `value ${word}`)]))
      counts.set(fact, (counts.get(fact) ?? 0) + 1);
  }
  return counts;
}

/** The sources and values that most of these events share, and few earlier ones did. */
function differencesOf(now: EventLine[], before: EventLine[], { kind }: Episode): Difference[] {
  if (now.length < ENOUGH_EVENTS || before.length === 0) return [];
  const ignored = new Set(kind.split(/[\s,;()]+/));
  const earlier = tally(before, ignored);
  return [...tally(now, ignored)]
    .map(([key, count]) => ({ key, count, was: earlier.get(key) ?? 0 }))
    .filter(
      ({ count, was }) => count / now.length >= MOST_SHARED && count / now.length - was / before.length >= CLEAR_GAP,
    )
    .sort((a, b) => b.count - a.count)
    .slice(0, MAX_DIFFERENCES)
    .map(({ key, count, was }) => {
      const [fact = '', failing = ''] = key.split(/ (.*)/);
      const text = `${key} is in ${count} of ${now.length} of these events, and in ${was} of ${before.length} earlier ones`;
      return { fact, failing, passing: '', against: 'before', text };
    });
}

/** The event from which on the higher rate explains the times best. A surge is found by the bucket, and begins inside one. */
function startOfSurge(times: number[], usualPerMs: number): number | undefined {
  const end = (times.at(-1) ?? 0) + 1;
  const gains = times.slice(0, -ENOUGH_EVENTS).map((time, at) => {
    const [count, expected] = [times.length - at, Math.max(usualPerMs * (end - time), 0.01)];
    return count > expected ? count * Math.log(count / expected) - (count - expected) : 0;
  });
  return times[gains.indexOf(Math.max(...gains))];
}

export interface StreamCase {
  finding: Finding;
  /** Whether a line is one of the events that the issue is about. */
  isAbout(line: Evidence): Promise<boolean>;
}

/** All that counting can say of an issue in a stream. `hits` are its episodes, oldest first. */
export async function investigateEvents(store: Store, issue: Issue, hits: Job[]): Promise<StreamCase> {
  const { clickhouse } = store;
  const { repo } = issue;
  const catalogue = await Catalogue.of(store, repo);
  const facts = await factsOf(clickhouse, hits);
  const episodes = hits.map((job) => facts.get(keyOf(job)) as Episode);
  const [first, episode] = [hits[0] as Job, episodes[0] as Episode];
  const { what } = episode;
  const selection: Selection = catalogue.selectionOf(episodes.filter((each) => each.what === what));
  const isRise = what === 'surge' || what === 'flood';
  // A rate is that of the first spell, and not of the calm between two.
  const spell = hits.filter((_, at) =>
    hits.slice(1, at + 1).every(({ time }, before) => time - (hits[before] as Job).time <= 2 * HOUR_MS),
  );
  const end = Math.max(...spell.map(({ time, seconds }) => time + Math.round(seconds * 1000)));
  const past = { repo, from: first.time - PAST_MS, until: first.time };
  const before = await volumeOf(clickhouse, past, selection);
  const usualPerMs = before.all > 0 ? before.events / Math.max(LEAST_MS, first.time - before.first) : 0;
  const leading = await eventLines(
    clickhouse,
    { repo, from: first.time, until: isRise ? end : FOREVER.until },
    selection,
    { limit: SAMPLE },
  );
  const times = leading.map(({ time }) => time);
  const start = (isRise ? startOfSurge(times, usualPerMs) : undefined) ?? first.time;
  const until = isRise || what === 'silence' ? end : FOREVER.until;
  const during = await volumeOf(clickhouse, { repo, from: start, until }, selection);
  const lasted = Math.max(LEAST_MS, during.last - start);
  const earlier = await eventLines(clickhouse, past, isRise || what === 'silence' ? selection : {}, {
    limit: SAMPLE,
    order: 'DESC',
  });
  const now = what === 'silence' ? [] : leading.filter(({ time }) => time >= start);
  // Each word of a new kind is new, so only its source says something.
  const differences = differencesOf(now, earlier, episode).filter(({ fact }) => what !== 'new' || fact === 'source');
  const shares = {
    rateBefore: rounded(before.events / (before.all || 1)),
    rateAfter: rounded(during.events / (during.all || 1)),
  };
  const perHour = { before: rounded(usualPerMs * HOUR_MS), after: rounded((during.events / lasted) * HOUR_MS) };
  const [events, minutes] = [
    `${figure(during.events)} event${during.events === 1 ? '' : 's'}`,
    figure(Math.round(lasted / 60_000)),
  ];
  const usually = `${figure(rounded(usualPerMs * lasted))} were to be expected`;
  const story = {
    new: `${events} of this kind, and none among the ${figure(before.all)} just before`,
    answer: `${events} with this answer, of ${figure(during.all)} since the first`,
    surge: `${events} in ${minutes} min, where ${usually}`,
    flood: `${events} in ${minutes} min, where ${usually}`,
    silence: `No event for ${minutes} min, in which the stream went on and ${usually}`,
  }[what];
  const quoted = (what === 'silence' ? earlier.slice(-QUOTED) : now.slice(0, QUOTED)).filter(({ text }) => text);
  return {
    isAbout: ({ job, n }) => isSelected(clickhouse, { repo, job, n }, selection),
    finding: {
      issue: issue.id,
      cause: `${issue.title.replace(/[.:]$/, '')}. ${story}.${differences[0] ? ` What differs: ${differences[0].text}.` : ''}`,
      blame: issue.blame,
      onset: { time: new Date(start).toISOString(), ...shares, allCauses: shares, perHour },
      lastGood: null,
      firstBad: null,
      suspects: [],
      differences,
      evidence: quoted.map((line) => ({ job: line.job, ...quote(line) })),
      notes: [`${story}.`, ...(episode.asked ? [episode.asked] : [])],
      usd: 0,
    },
  };
}
