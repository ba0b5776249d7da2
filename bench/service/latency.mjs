import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quantile, seconds } from './rig.mjs';

const [REPEATS, JOB_NAMES, CAUSES, SPACING_MS] = [40, 20, 50, 1500];

/** A month of a repository's jobs. One in ten failed, from one of 50 causes. */
async function storeHistory(rig, size) {
  for (let at = 0; at < CAUSES; at++)
    writeFileSync(join(rig.scratch, `${at}.log`), `Error: Cannot find module 'm${at.toString(26)}x'\n`);
  const rows = Array.from({ length: size }, (_, at) => {
    const run = Math.floor(at / JOB_NAMES);
    const fails = (at + run) % 10 === 0;
    return JSON.stringify({
      id: `old-${at}`,
      repo: 'acme/web',
      workflow: 'CI',
      job: `test (${at % JOB_NAMES})`,
      status: fails ? 'failed' : 'passed',
      time: Math.round(Date.now() - 3_600_000 - (1 - at / size) * 30 * 86_400_000),
      commit: (run * 2654435761).toString(16).split('').reverse().join('').padEnd(40, '0'),
      branch: run % 4 ? `change-${run >> 2}` : 'main',
      run: `old-${run}`,
      log: fails ? `${run % CAUSES}.log` : undefined,
    });
  });
  writeFileSync(join(rig.scratch, 'history.jsonl'), rows.join('\n'));
  await rig.run('triage', 'history.jsonl');
}

/** From sending a repeat's webhook to its verdict in the log. They come at a steady pace, each in a run of its own. */
export async function latency(rig, logs, history) {
  if (history > 0) await storeHistory(rig, history);
  await rig.start();
  const send = async (log) => {
    const [job] = rig.fake.repo().run({ jobs: [{ name: 'test (0)', status: 'failed', log }] }).jobs;
    const [webhook, start] = [rig.webhookOf(job), performance.now()];
    await rig.deliver(webhook);
    while (!rig.verdicts.has(String(job.id))) await sleep(10);
    const { verdict, at } = rig.verdicts.get(String(job.id));
    return { verdict, ms: at - start };
  };
  const chosen = logs.failed.filter((_, at) => at % Math.floor(logs.failed.length / REPEATS) === 0).slice(0, REPEATS);
  await Promise.all(chosen.map(send));
  await rig.idle();
  const results = await Promise.all(chosen.map((log, at) => sleep(at * SPACING_MS).then(() => send(log))));
  const times = results.filter(({ verdict }) => verdict === 'repeat').map(({ ms }) => ms);
  return { history, repeats: times.length, median: seconds(quantile(times, 0.5)), p95: seconds(quantile(times, 0.95)) };
}
