import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, culprit } from '../../test/support/cli.ts';
import { GitHubServer } from '../../test/support/github-server.ts';
import { emptyServers } from '../../test/support/servers.ts';

/** About what a call to GitHub takes from a data centre. */
const PROVIDER_MS = 100;

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
export const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

/** A fake GitHub, and Culprit beside it: embedded, or on servers with this many workers. */
export class Rig {
  /** The first verdict that any process logged for each job, with its time. */
  verdicts = new Map();
  workers = [];
  #processes = [];

  static async open(scratch, workers) {
    const rig = Object.assign(new Rig(), { scratch, workerCount: workers });
    rig.fake = Object.assign(await GitHubServer.start({ validate: false }), { latencyMs: PROVIDER_MS });
    writeFileSync(join(scratch, 'config.json'), '{}');
    rig.env = {
      ...rig.fake.env,
      ...(workers > 0 && (await emptyServers(scratch))),
      CULPRIT_DATA: mkdtempSync(join(scratch, 'data-')),
      CULPRIT_CONFIG: join(scratch, 'config.json'),
      CULPRIT_MODELS: 'none',
      CULPRIT_WEBHOOK_SECRET: rig.fake.secret,
    };
    return rig;
  }

  async start() {
    this.server = await this.spawn('serve', '--port', '0', ...(this.workerCount > 0 ? ['--no-work'] : []));
    this.workers = await Promise.all(Array.from({ length: this.workerCount }, () => this.spawn('worker')));
  }

  async spawn(...args) {
    const child = spawn(process.execPath, [CLI, ...args, '--json'], {
      env: { ...process.env, ...this.env },
      cwd: this.scratch,
    });
    this.#processes.push(child);
    createInterface(child.stderr).on('line', (line) => {
      const entry = line.startsWith('{') ? JSON.parse(line) : { level: 'error' };
      if (entry.msg === 'Verdict' && !this.verdicts.has(entry.job))
        this.verdicts.set(entry.job, { ...entry, at: performance.now() });
      if (entry.level !== 'info') console.error(line);
    });
    return Object.assign(child, JSON.parse((await once(child.stdout, 'data'))[0]));
  }

  /** With every field that GitHub's description asks for. */
  webhookOf(job) {
    this.fake.validate = true;
    const { headers, body } = this.fake.webhook(job);
    this.fake.validate = false;
    return { headers: Object.fromEntries(headers), body };
  }

  /** Each goes on a connection of its own, as GitHub's do. Gives the time until it is acknowledged. */
  async deliver({ headers, body }) {
    const start = performance.now();
    const sent = request(`${this.server.url}/webhooks/github`, { method: 'POST', headers, agent: false }).end(body);
    const [response] = await once(sent, 'response');
    if (response.resume().statusCode !== 202) throw new Error(`A webhook got ${response.statusCode}`);
    return performance.now() - start;
  }

  async get(path) {
    return (await fetch(this.server.url + path)).json();
  }

  async run(...args) {
    const { rows, status, stderr } = await culprit([...args, '--json'], { cwd: this.scratch, env: this.env });
    if (status !== 0) throw new Error(stderr);
    return rows;
  }

  async idle() {
    while ((await this.get('/api/queue')).queues.some(({ waiting, running }) => waiting + running > 0))
      await sleep(250);
  }

  /** What is stored, beside what would be there if nothing were doubled. */
  async counts() {
    const [counts] = await this.run(
      'sql',
      `SELECT count() AS jobs, uniqExact(repo, job_id) AS distinct, (SELECT sum(jobs) FROM outcome_counts) AS inViews,
         (SELECT count() FROM log_lines) AS lines, sumIf(last_line - first_line + 1, last_line > 0) AS linesOfJobs FROM jobs`,
    );
    return counts;
  }

  async close() {
    for (const child of this.#processes) child.kill('SIGKILL');
    await this.fake.close();
  }
}
