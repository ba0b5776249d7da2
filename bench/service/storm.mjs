import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { call, claudeReply, roleOf, say } from '../../test/support/model-server.ts';
import { seconds } from './rig.mjs';

const JOBS = 200;
const ERROR = 'TypeError: taxRate is not a function';
const NOISE = Array.from({ length: 2000 }, (_, at) => `compiled unit ${at}`).join('\n');
const [PLANNER_MS, KILL_MS] = [1000, 2000];

/** 200 jobs fail from one cause. With `kills`, they come over 20 s, and a worker is killed every few seconds until all is done. */
export async function storm(rig, { kills }) {
  let planned = 0;
  const roles = {
    router: (body) => claudeReply(body, () => 'frontier'),
    triager: (body) => say(body, 'unsure'),
    async planner(body) {
      planned++;
      await sleep(PLANNER_MS);
      const [{ job, lines }] = (await rig.get('/api/issues/1')).symptoms;
      const claim = { cause: 'taxRate became a number', blame: 'unknown', suspects: [], fix: 'Export a function' };
      return call(body, 'submit_finding', { ...claim, evidence: [{ job, ...lines[0] }] });
    },
  };
  const models = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify(body && (await roles[roleOf(body)](body))));
  });
  await once(models.listen(0, '127.0.0.1'), 'listening');
  Object.assign(rig.env, {
    CULPRIT_MODELS: 'anthropic',
    ANTHROPIC_API_KEY: 'none',
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${models.address().port}`,
  });
  const run = rig.fake.repo().run({ status: 'running' });
  await rig.start();
  const start = performance.now();
  let [killed, isDone] = [0, false];
  const killing = (async () => {
    for (await sleep(KILL_MS / 2); kills && !isDone; await sleep(KILL_MS)) {
      rig.workers.shift().kill('SIGKILL');
      killed++;
      rig.workers.push(await rig.spawn('worker'));
    }
  })();
  await Promise.all(
    Array.from({ length: JOBS }, async (_, at) => {
      await sleep(kills ? at * 100 : 0);
      await rig.deliver(rig.webhookOf(run.job({ name: `test (${at})`, output: `${NOISE}\n${ERROR}` })));
    }),
  );
  await rig.idle();
  const ms = performance.now() - start;
  isDone = true;
  await killing;
  models.close();
  const { verdicts, finding } = await rig.get('/api/issues/1');
  return {
    killed,
    allDone: seconds(ms),
    issues: (await rig.get('/api/issues')).length,
    verdicts: verdicts.length,
    new: verdicts.filter(({ verdict }) => verdict === 'new').length,
    planned,
    finding: finding.standing,
    dead: (await rig.get('/api/queue')).deadLetters.length,
    ...(await rig.counts()),
  };
}
