// Usage: npm run bench:web [-- FOLDER]
// A folder keeps the made-up history for the next run.
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchChromium } from '../../test/support/chromium.ts';
import { culprit, start } from '../../test/support/cli.ts';
import { writeDecisions } from './decisions.mjs';
import { LONG_JOB, writeHistory } from './history.mjs';
import { quantile, timeLoad, timeScroll, watchContent } from './timing.mjs';

const LOADS = 15;
const LOG_SHOWN = ['.log-line.symptom:not(.is-awaited)'];
const ISSUE_SHOWN = ['.headline', '.rate canvas', '.quote', '.rows li'];

const [kept] = process.argv.slice(2);
const folder = kept ? resolve(kept) : mkdtempSync(join(tmpdir(), 'culprit-bench-'));
const data = join(folder, 'data');
for (const name of Object.keys(process.env))
  if (/^(?:CULPRIT_(?!CACHE)|ANTHROPIC_|GITHUB_|GH_)/.test(name)) delete process.env[name];
const options = {
  cwd: folder,
  env: { CULPRIT_DATA: data, CULPRIT_MODELS: 'none', CULPRIT_CONFIG: join(folder, 'config.json') },
};

async function run(...args) {
  const { status, stderr, rows } = await culprit([...args, '--json'], options);
  if (status !== 0) throw new Error(stderr);
  return rows;
}

async function prepare() {
  mkdirSync(folder, { recursive: true });
  writeFileSync(options.env.CULPRIT_CONFIG, '{}');
  if (existsSync(data)) return;
  await run('triage', writeHistory(join(folder, 'logs')));
  rmSync(join(folder, 'logs'), { recursive: true });
  await writeDecisions(data);
  await run('calibrate');
}

async function measure(url, browser) {
  const get = async (path) => (await fetch(`${url}/api${path}`)).json();
  const [{ lines }] = await run('sql', 'SELECT count() AS lines FROM log_lines');
  const { counts, issues } = await get('/issue-list?view=all&sort=lost');
  const largest = issues.toSorted((a, b) => b.jobs - a.jobs)[0];
  console.log(JSON.stringify({ issues: counts.all, lines, jobsOfLargestIssue: largest.jobs }));
  while ((await get('/queue')).queues.some(({ waiting, running }) => waiting + running > 0)) await sleep(250);
  const answerOne = async () => {
    const [{ id }] = (await get('/decisions')).waiting;
    const headers = { 'content-type': 'application/json' };
    await fetch(`${url}/api/decisions/${id}/answer`, { method: 'POST', headers, body: '{"answer":"code"}' });
    return '/decisions';
  };
  const pages = {
    issues: [() => '/', ['.issue-title']],
    'issues, searched by words': [(at) => `/?q=${['package+newer', 'totals', 'cab-lib'][at % 3]}`, ['.issue-title']],
    'an issue': [(at) => `/issues/${1 + at * 613}`, ISSUE_SHOWN],
    'the largest issue': [() => `/issues/${largest.id}`, ISSUE_SHOWN],
    'a log': [(at) => `/log?job=f${at * 1201}`, LOG_SHOWN],
    'CI health': [() => '/health', ['canvas', 'tbody tr']],
    costs: [() => '/costs', ['.gauges', 'tbody tr']],
    'decisions that wait': [() => '/decisions', ['.options']],
    'the same, after an answer': [answerOne, ['.options']],
    calibration: [() => '/decisions/questions', ['canvas']],
    'SQL console': [() => '/sql', ['textarea', '.schema li']],
    'a log of a million lines': [() => `/log?repo=${LONG_JOB.repo}&job=${LONG_JOB.id}`, LOG_SHOWN],
  };
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(watchContent);
  await page.goto(`${url}/healthz`);
  for (const [name, [pathOf, selectors]] of Object.entries(pages)) {
    const times = [];
    for (let at = 0; at < LOADS; at++) {
      times.push(await timeLoad(page, url + (await pathOf(at)), selectors));
      await sleep(300);
    }
    const figures = {
      medianMs: quantile(times, 0.5),
      firstMs: Math.round(times[0]),
      slowestLaterMs: quantile(times.slice(1), 1),
    };
    console.log(name.padEnd(28), JSON.stringify({ ...figures, load: loadavg()[0] }));
  }
  console.log('scrolling it'.padEnd(28), JSON.stringify(await timeScroll(page)));
}

await prepare();
const [{ child, done }, browser] = [start(['serve', '--port', 0, '--json'], options), await launchChromium()];
try {
  const ready = await Promise.race([once(child.stdout, 'data'), done]);
  if (ready.stderr) throw new Error(ready.stderr);
  await measure(JSON.parse(ready[0]).url, browser);
} finally {
  child.kill();
  await Promise.all([done, browser.close()]);
  if (!kept) rmSync(folder, { recursive: true, force: true });
}
