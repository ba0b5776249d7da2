import { quantile, seconds } from './rig.mjs';

const [JOBS, DUPLICATES, JOBS_IN_A_RUN, REPOS] = [1800, 200, 20, 3];

/** 2,000 webhooks at once. One job in five fails, with one of the real logs. */
export async function burst(rig, logs) {
  const jobs = [];
  for (let at = 0; at < JOBS / JOBS_IN_A_RUN; at++) {
    const run = rig.fake.repo(`acme/r${at % REPOS}`).run({ time: Date.now() - 60_000 * (at + 2) });
    for (let entry = 0; entry < JOBS_IN_A_RUN; entry++) {
      const status = entry % 5 === 0 ? 'failed' : 'passed';
      jobs.push(
        run.job({
          name: `test (${entry})`,
          status,
          log: logs[status][Math.floor(jobs.length / 5) % logs[status].length],
        }),
      );
    }
  }
  const webhooks = jobs.map((job) => rig.webhookOf(job));
  for (let at = 0; at < DUPLICATES; at++) webhooks.splice(at * 10, 0, webhooks[at * 7]);
  await rig.start();
  const start = performance.now();
  const waits = await Promise.all(webhooks.map((webhook) => rig.deliver(webhook)));
  await rig.idle();
  const ms = performance.now() - start;
  let judged = 0;
  for (const { id, repo } of jobs
    .filter(({ status }) => status === 'failed')
    .map(({ id, run }) => ({ id, repo: run.repo.name })))
    if ((await rig.get(`/api/jobs/${id}?repo=${repo}`)).verdict) judged++;
  const counts = await rig.counts();
  return {
    acknowledged: waits.length,
    slowest: seconds(quantile(waits, 1)),
    allDone: seconds(ms),
    judged: `${judged} of ${JOBS / 5}`,
    ...counts,
    linesPerSecond: Math.round((counts.lines / ms) * 1000),
    calls: rig.fake.calls.length,
  };
}
