import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { folderWith, writeFiles } from './files.ts';
import { githubLog } from './logs.ts';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

export function start(args, { cwd = process.env.TEST_SCRATCH, env = {}, input = '' } = {}) {
  const child = spawn(process.execPath, [CLI, ...args.map(String)], { cwd, env: { ...process.env, ...env } });
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  const done = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
    ([stdout, stderr, [status]]) => ({
      stdout,
      stderr,
      status,
      get rows() {
        return stdout.split('\n').flatMap((row) => (row ? [JSON.parse(row)] : []));
      },
    }),
  );
  return { child, done };
}

/** Runs the built command. */
export const culprit = (args, options) => start(args, options).done;

const HOUR = 3_600_000;

/** A team's CI: a folder of logs and manifests, with a data folder of its own. Jobs run an hour apart. */
export class Project {
  folder = folderWith();
  env = { CULPRIT_DATA: join(this.folder, '.data') };
  #time = Date.parse('2026-03-02T00:00:00Z');
  #count = 0;

  run = (args, options) => culprit(args, { cwd: this.folder, ...options, env: { ...this.env, ...options?.env } });

  async json(...args) {
    const result = await this.run([...args, '--json']);
    if (result.status !== 0) throw new Error(`exit ${result.status}: ${result.stderr}`);
    return result.rows;
  }

  /** A job with `output` has failed, unless its `status` says otherwise. */
  manifest(jobs) {
    const rows = jobs.map(({ output, text, exit, step, before, hours = 1, ...job }) => {
      this.#time += hours * HOUR;
      const id = job.id ?? `job-${++this.#count}`;
      const status = job.status ?? (output || text ? 'failed' : 'passed');
      const time = new Date(this.#time).toISOString();
      const options = { exit: exit ?? (status === 'passed' ? 0 : 1), step, before, start: time };
      writeFiles(this.folder, { [`${id}.log`]: text ?? githubLog(output ?? 'all good', options) });
      const commit = this.#time.toString(16).split('').reverse().join('').slice(2).padEnd(40, 'a');
      return { id, repo: 'acme/shop', job: 'test', branch: 'main', commit, status, time, log: `${id}.log`, ...job };
    });
    const name = `jobs-${++this.#count}.jsonl`;
    writeFiles(this.folder, { [name]: rows.map((row) => JSON.stringify(row)).join('\n') });
    return name;
  }

  /** The verdicts, by job id. */
  async triage(jobs, ...flags) {
    const rows = await this.json('triage', this.manifest(jobs), ...flags);
    return Object.fromEntries(rows.map((row) => [row.id, row]));
  }
}

export class Repository {
  folder = folderWith();

  constructor() {
    this.git('init', '--quiet', '--initial-branch=main');
  }

  git(...args) {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
    return execFileSync('git', [...identity, ...args], { cwd: this.folder, encoding: 'utf8' }).trim();
  }

  commit(subject, files) {
    writeFiles(this.folder, files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--message', subject);
    return this.git('rev-parse', 'HEAD');
  }
}
