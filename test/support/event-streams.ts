import { Random } from '../../src/example/random.ts';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const SYLLABLES = 'ka lo mi ra ten vo shi an bel do ru fen ya mo is ul'.split(' ');
const CITIES = ['Oslo', 'New York', 'Lima', 'San Luis Obispo', 'Kyoto', 'Cape Town', 'Porto', 'Tunis', 'Quito'];
const THINGS = 'cart invoice ledger profile catalog search index coupon parcel report avatar basket quota'.split(' ');
const ACTS = 'rebuild export import refresh rollup migration cleanup rotation snapshot audit sweep resync'.split(' ');

/** Each line is a level, a source and a message with places for values. The commonest come first. */
const VOCABULARIES = {
  web: {
    routine: `info api GET /v1/{thing}/{int} 200 in {int}ms
      info auth user {name} logged in from {ip}
      debug cache cache hit for key {thing}:{hex}
      warn db slow query took {float} s on shard {small}
      info api POST /v1/orders 201 in {int}ms request_id={uuid}
      error mailer could not deliver to {email}: mailbox full
      info worker job {hex} finished in {int} ms
      warn api rate limit reached for tenant {name}
      info shop {Name} ordered {small} items to {city}
      error payments upstream timed out after {int} ms, attempt {small}
      info search query "{thing} {name}" gave {int} results
      info chat {name} sent a message to {name}
      warn auth password reset requested for {name}
      info storage wrote {int} bytes to /var/data/{hex}/{name}.bin
      info admin role of {name} changed by {name}`,
    planted: `error db deadlock detected in table orders, transaction {int} rolled back
      error worker job {hex} crashed in {int} ms
      warn kernel Out of memory: killed process {int}
      info auth signing key {hex} was exported by {name}
      error api GET /v1/{thing}/{int} 503 in {int}ms`,
  },
  machines: {
    routine: `info sshd Accepted publickey for {name} from {ip} port {int} ssh2
      info systemd Started Session {int} of user {name}.
      warn sshd Failed password for invalid user {name} from {ip} port {int} ssh2
      info dhcpd DHCPACK on {ip} to {mac} ({name}) via eth{small}
      info gateway sensor dev-{int} reported temperature {float} C and humidity {small}%
      error postfix {hex}: to=<{email}>, relay={name}.example.org, status=deferred (connection timed out)
      warn kernel [UFW BLOCK] IN=eth{small} SRC={ip} DST={ip} PROTO=TCP DPT={int}
      info sudo {name} : TTY=pts/{small} ; PWD=/home/{name} ; USER=root ; COMMAND=/usr/bin/{thing}
      info kubelet Pulled image registry.example.org/{thing}:{small}.{small} in {float}s
      warn chronyd clock was off by {float} seconds
      error gateway checksum mismatch in frame {hex} from station {city}
      info badge door opened by {Name} on floor {small}
      info vpn peer {name} roamed to {ip}`,
    planted: `error kernel EXT4-fs error (device sda{small}): bad block bitmap checksum
      warn sshd reverse mapping checking failed for {ip}, possible break-in attempt
      info useradd new group added: name={name}, GID={int}
      error gateway sensor dev-{int} reported temperature NaN C and humidity {small}%
      warn smartd Device /dev/sd{small} has {small} unreadable sectors`,
  },
};

function filler(random) {
  const coined = () => Array.from({ length: random.integer(2, 4) }, () => random.pick(SYLLABLES)).join('');
  const people = Array.from({ length: 400 }, coined);
  const name = () => (random.chance(0.1) ? coined() : people[Math.floor(random.fraction() ** 3 * people.length)]);
  const capital = (word) => word[0].toUpperCase() + word.slice(1);
  const values = {
    name,
    Name: () => `${capital(name())} ${capital(name())}`,
    email: () => `${name()}@example.com`,
    city: () => random.pick(CITIES),
    thing: () => random.pick(THINGS),
    int: () => random.integer(1, 10 ** random.integer(2, 5)),
    small: () => random.integer(1, 9),
    float: () => (random.fraction() * 90).toFixed(2),
    hex: () => random.hex(8),
    uuid: () => [8, 4, 4, 4, 12].map((length) => random.hex(length)).join('-'),
    ip: () => `10.${random.integer(0, 255)}.${random.integer(0, 255)}.${random.integer(1, 254)}`,
    mac: () => Array.from({ length: 6 }, () => random.hex(2)).join(':'),
  };
  return (template) => template.replace(/\{(\w+)\}/g, (_, type) => values[type]());
}

const kindsIn = (text) =>
  text.split('\n').map((line) => {
    const [level, source, ...words] = line.trim().split(' ');
    return { level, source, template: words.join(' ') };
  });

/** Kinds in the tail, each with a wording of its own. */
function tailOf(random, count) {
  const endings = [
    'took {int} ms',
    'was asked for by {name}',
    'skipped {small} stale rows',
    'is waiting on lease {hex}',
  ];
  return Array.from({ length: count }, (_, at) => ({
    level: random.pick(['info', 'info', 'warn', 'error']),
    source: 'tasks',
    template: `${ACTS[at % ACTS.length]} of the ${THINGS[(at * 5) % THINGS.length]} store ${endings[at % endings.length]}`,
  }));
}

function officeHours(time) {
  const date = new Date(time);
  const daylight = Math.max(0, Math.sin(((date.getUTCHours() + date.getUTCMinutes() / 60 - 6) / 14) * Math.PI));
  return (0.08 + 0.92 * daylight) * (date.getUTCDay() % 6 === 0 ? 0.3 : 1);
}

/**
 * A routine stream with new kinds and one surge planted in its last fifth, in time order. Each event says in `planted`
 * what it is, if it is not routine.
 */
export function plantedStream({
  seed,
  events: size,
  hours,
  vocabulary = 'web',
  cycles = false,
  bursts = false,
  tail = 12,
  /** How many events the rarest routine kinds have, on average. */
  rarest = 12,
  surgeTimes = 12,
}) {
  const random = new Random(Math.imul(seed, 2_654_435_761));
  const fill = filler(random);
  const span = hours * HOUR;
  const start = Date.UTC(2026, 2, 2) + random.integer(0, 7 * 24) * HOUR;
  const events = [];
  const add = ({ level, source, template }, time, planted) =>
    events.push({ time: Math.floor(time), level, source, message: fill(template), template, planted });
  const common = kindsIn(VOCABULARIES[vocabulary].routine);
  const weights = common.map((_, rank) => 1 / (rank + 1) ** 1.3);
  const total = weights.reduce((sum, weight) => sum + weight);
  const kinds = [
    ...common.map((kind, rank) => ({ ...kind, count: (size * weights[rank]) / total })),
    ...tailOf(random, tail).map((kind, at) => ({ ...kind, count: rarest * 1.06 ** at })),
  ];
  const anyTime = (isHuman) => {
    for (;;) {
      const time = start + random.fraction() * span;
      if (!isHuman || random.chance(officeHours(time))) return time;
    }
  };
  for (const [at, kind] of kinds.entries()) {
    const isBursty = bursts && at % 3 === 2 && kind.count > size / 200;
    for (let made = 0; made < kind.count; ) {
      const time = anyTime(cycles && at % 3 !== 1);
      const burst = isBursty ? Math.ceil(-Math.log(1 - random.fraction()) * 15) : 1;
      for (let each = 0; each < burst; each++, made++) add(kind, time + each * random.fraction() * 500);
    }
  }
  const scheduled = [
    [DAY, 2 * HOUR, 60, 'info backup nightly backup copied volume {small} in {int} s'],
    [HOUR, 0, 3, 'info cron hourly tick number {int}'],
    [7 * DAY, 3 * DAY + 4 * HOUR, 25, 'warn certs weekly check: certificate {hex} expires in {int} days'],
  ];
  for (const [every, offset, count, line] of scheduled.filter(([every]) => cycles && every * 2 <= span)) {
    for (let time = start - (start % every) + offset; time < start + span; time += every)
      for (let each = 0; each < count && time >= start; each++) add(kindsIn(line)[0], time + each * 4000);
  }
  const late = () => start + span * (0.8 + random.fraction() * 0.17);
  const planted = kindsIn(VOCABULARIES[vocabulary].planted);
  for (const [at, kind] of planted.entries()) {
    const first = late();
    const lasts = random.chance(0.5) ? Math.min(5 * MINUTE, span / 100) : start + span - first;
    const count = [1, 3, 8, 20, 60][(at + seed) % 5];
    for (let each = 0; each < count; each++) add(kind, first + (each && random.fraction() * lasts), `new ${at + 1}`);
  }
  const surging = kinds[random.pick([3, 4, 6, 7, 9])];
  const [from, lasts] = [late(), span / 200];
  for (let each = 0; each < (surging.count / 200) * (surgeTimes - 1); each++)
    add(surging, from + random.fraction() * lasts, 'surge');
  events.sort((a, b) => a.time - b.time);
  return { events, planted: [...planted.map((_, at) => `new ${at + 1}`), 'surge'], surge: { ...surging, from, lasts } };
}

const SEVERITY = { error: 3, warn: 4, info: 6, debug: 7 };
const iso = (time) => new Date(time).toISOString();

/** The lines of a file. */
export const FORMATS = {
  jsonl: (events) =>
    events.map(({ time, level, source, message }) => JSON.stringify({ time: iso(time), level, source, message })),
  csv: (events) => [
    'Timestamp,Service,Severity,Message',
    ...events.map(
      ({ time, level, source, message }) => `${iso(time)},${source},${level},"${message.replaceAll('"', '""')}"`,
    ),
  ],
  log: (events) =>
    events.map(
      ({ time, level, source, message }) => `<${8 + SEVERITY[level]}>1 ${iso(time)} box ${source} - - - ${message}`,
    ),
};

/** Which of the planted things these findings raise, and the findings that raise a routine kind. */
export function score({ events, planted, surge }, findings) {
  const byLine = new Map(events.map((event) => [`${iso(event.time)} ${event.message}`, event]));
  const raised = findings.map(({ cause, evidence: [line], onset }) => {
    const event = byLine.get(line?.text.replace(/ \S+ \S+: /, ' ').replace(/ host=box$/, ''));
    const isSurge =
      cause.startsWith('Surge') &&
      event?.template === surge.template &&
      Math.abs(Date.parse(onset.time) - surge.from) <= Math.max(surge.lasts, HOUR);
    return { cause, is: isSurge ? 'surge' : cause.startsWith('New') ? event?.planted : undefined };
  });
  return {
    missed: planted.filter((name) => !raised.some(({ is }) => is === name)),
    routine: raised.filter(({ is }) => !is).map(({ cause }) => cause),
    doubled: raised
      .filter(({ is }, at) => is && raised.findIndex((other) => other.is === is) < at)
      .map(({ cause }) => cause),
  };
}
