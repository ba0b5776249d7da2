// Writes the three made-up streams again: node example/events/write.mjs
import { writeFileSync } from 'node:fs';

let state = 7;
function random() {
  state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
  return state / 2 ** 32;
}
const between = (low, high) => low + Math.floor(random() * (high - low + 1));
const pick = (items) => items[between(0, items.length - 1)];
const [START, MINUTE] = [Date.UTC(2026, 2, 2), 60_000];

/** `count` events between two hours of the stream. */
const during = (from, until, count, make) =>
  Array.from({ length: count }, () => [new Date(START + (from + random() * (until - from)) * 60 * MINUTE), make()]);
const inOrder = (...groups) => groups.flat().sort(([a], [b]) => a - b);
const write = (path, lines) => writeFileSync(new URL(path, import.meta.url), `${lines.join('\n')}\n`);
const examples = (count, makers) =>
  Array.from({ length: count }, (_, at) => {
    const [answer, make] = makers[at % makers.length];
    return JSON.stringify({ state: make(), answer });
  });

const staff = () => pick(['ana', 'bo', 'chidi', 'dara', 'emil', 'farah', 'gus', 'hana']);
const guess = () => pick(['admin', 'oracle', 'guest', 'ubuntu', 'pi', 'git', 'deploy']);
const sshd = (text, address) => `sshd[${between(900, 9999)}]: ${text} from ${address} port ${between(30000, 60000)} ssh2`;
write(
  'security/auth.log',
  inOrder(
    during(0, 48, 260, () => sshd(`Accepted publickey for ${staff()}`, `10.0.4.${between(2, 40)}`)),
    during(0, 48, 160, () => sshd(`Failed password for invalid user ${guess()}`, `198.51.100.${between(2, 250)}`)),
    during(0, 48, 100, () => `CRON[${between(900, 9999)}]: pam_unix(cron:session): session opened for user ${staff()}`),
    during(45.1, 45.15, 70, () => sshd(`Failed password for invalid user ${guess()}`, '203.0.113.66')),
    during(45.3, 45.31, 1, () => 'useradd[4410]: new user: name=support, UID=0, GID=0, home=/root, shell=/bin/bash'),
  ).map(([time, text]) => `${time.toISOString().slice(0, 19)}+00:00 gate ${text}`),
);

const reading = (text, sev = 'info') => ({ unit: { id: `pump-${between(1, 6)}` }, sev, note: text });
write(
  'telemetry/pumps.jsonl',
  inOrder(
    during(0, 48, 330, () => reading(`flow ${between(40, 60)} l/min at ${between(20, 30) / 10} bar`)),
    during(0, 48, 50, () => reading(`radio signal weak, ${between(-110, -95)} dBm`, 'warn')),
    during(0, 40, 330, () => ({ unit: { id: 'tank-1' }, sev: 'info', note: `tank level ${between(60, 90)}%` })),
    during(44, 46, 4, () => ({ ...reading(`bearing overheated, ${between(95, 120)} C`, 'error'), unit: { id: 'pump-3' } })),
  ).map(([time, event]) => JSON.stringify({ at: Math.floor(time / 1000), ...event })),
);

const euros = (low, high) => `${between(low, high)}.${between(10, 99)} EUR`;
const everyday = () =>
  `${euros(3, 90)} at ${pick(['a bakery', 'a pharmacy', 'a grocer', 'a bookshop', 'a petrol station', 'a cinema'])} with ${pick(['chip and PIN', 'a known phone'])} in the home town`;
const fraud = () =>
  `${euros(900, 4000)} at ${pick(['a gift card site', 'a crypto exchange', 'a wire service'])} with ${pick(['a typed number', 'an unknown device'])} from abroad`;
write('payments/payments.csv', [
  '\ufeffBooked;Terminal;Details',
  ...inOrder(during(0, 10, 237, everyday), during(8.1, 8.6, 3, fraud)).map(
    ([time, text]) => `02.03.2026 ${time.toISOString().slice(11, 19)};till-${between(1, 4)};${text}`,
  ),
]);
write('payments/labelled.jsonl', examples(300, [['ordinary', everyday], ['ordinary', everyday], ['suspicious', fraud]]));
