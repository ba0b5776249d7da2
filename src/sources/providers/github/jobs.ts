import pMap from 'p-map';
import { z } from 'zod';
import { Lookups } from '../cache.ts';
import { cleanName, pathId, text } from '../fields.ts';
import { endOf } from '../job-input.ts';
import { ignoring, ProviderError, type RemoteJob, type Run } from '../provider.ts';
import type { Repository } from './repository.ts';
import type { Runs } from './runs.ts';
import { type GitHubJob, type GitHubRun, jobOf, jobShape, permission, READ_ACTIONS } from './shapes.ts';

const LIFE_MS = 10 * 60_000;
/** `timeout-minutes` is at least 1. */
const SHORTEST_TIMEOUT_SECONDS = 60;
/** Jobs that are stopped together end within this time. */
const STOP_SPREAD_MS = 30_000;
const TIMEOUT = /exceeded the maximum execution time[^.\n]*/;
const RUNNER_LOST = /lost communication with the server/;
const NOT_STARTED = /^The job was not (?:started|acquired)[^\n]*/;

const jobList = z.object({ jobs: z.array(jobShape) }).transform((page) => page.jobs);

/** A partial re-run lists the jobs that it kept again, with their old times and perhaps new ids. */
function withoutCopies(jobs: GitHubJob[]): GitHubJob[] {
  const ids = new Set<string>();
  const firstAttempt = new Map<string, number>();
  return jobs
    .toSorted((a, b) => a.run_attempt - b.run_attempt || a.started_at - b.started_at)
    .filter((job) => {
      const key = [job.name, job.started_at, job.completed_at, job.conclusion].join('\n');
      if (ids.has(job.id) || (firstAttempt.get(key) ?? job.run_attempt) < job.run_attempt) return false;
      ids.add(job.id);
      firstAttempt.set(key, job.run_attempt);
      return true;
    });
}

/** Not if it fell just after another: that is fail-fast, or the whole run being cancelled. */
function mayHaveTimedOut(job: RemoteJob, siblings: RemoteJob[]): boolean {
  const fellBefore = (other: RemoteJob): boolean => {
    const gap = endOf(job) - endOf(other);
    const ranAsLong = Math.abs(other.seconds - job.seconds) * 1000 <= STOP_SPREAD_MS;
    return (
      gap > 0 && gap <= STOP_SPREAD_MS && (other.status === 'failed' || (other.status === 'cancelled' && !ranAsLong))
    );
  };
  return job.status === 'cancelled' && job.seconds >= SHORTEST_TIMEOUT_SECONDS && !siblings.some(fellBefore);
}

function failureToStart(run: GitHubRun, repo: string): Omit<RemoteJob, 'workflow' | 'branch' | 'pullRequest'> {
  return {
    repo,
    id: `run-${run.id}-${run.run_attempt}`,
    name: 'Start the workflow',
    status: 'failed',
    time: run.run_started_at || run.created_at,
    seconds: 0,
    commit: run.head_sha,
    run: run.id,
    steps: [],
    remark: `The workflow failed to start: ${run.path || 'its file'} is invalid, or uses something that is not allowed`,
  };
}

export class Jobs {
  readonly #at: Repository;
  readonly #runs: Runs;
  readonly #lists = new Lookups<GitHubJob[]>(50, LIFE_MS);
  readonly #notes = new Lookups<string[]>(1000, LIFE_MS);
  #notesRefusedUntil = 0;

  constructor(at: Repository, runs: Runs) {
    this.#at = at;
    this.#runs = runs;
  }

  /** All the run's jobs, unfinished ones too, as they were no earlier than `notBefore`. */
  listed(run: string, notBefore: number): Promise<GitHubJob[]> {
    const { api, path, repo } = this.#at;
    const call = { query: { filter: 'all' }, to: `list the jobs of run ${run} of ${repo}`, needs: READ_ACTIONS };
    const fetch = async (): Promise<GitHubJob[]> =>
      withoutCopies(await api.all(`${path}/actions/runs/${pathId(run)}/jobs`, jobList, call));
    return this.#lists.load(run, fetch, notBefore);
  }

  async of({ id }: Run): Promise<RemoteJob[]> {
    const { repo } = this.#at;
    const run = await this.#runs.known(id);
    if (!run) throw new ProviderError('gone', `${repo} has no run ${id}.`);
    const [listed, details] = await Promise.all([this.listed(id, Infinity), this.#runs.detailsOf(run)]);
    const jobs = listed.flatMap((job) => jobOf(job, repo) ?? []).map((job) => ({ ...job, ...details }));
    const hasNoFailure = !listed.some((job) => job.run_attempt === run.run_attempt && job.conclusion === 'failure');
    if ((run.conclusion === 'startup_failure' && hasNoFailure) || (run.conclusion === 'failure' && listed.length === 0))
      jobs.push({ ...failureToStart(run, repo), ...details });
    return pMap(jobs, (job) => this.#withTimeout(job, jobs), { concurrency: 6 });
  }

  async complete(given: RemoteJob): Promise<RemoteJob> {
    const job = { ...given, repo: this.#at.repo };
    const run = await this.#runs.known(job.run);
    if (!run) return job;
    // The run may be known from before this attempt.
    const mayBeCopy = job.attempt && (job.attempt > run.run_attempt || job.time < run.run_started_at);
    const id = mayBeCopy ? await this.#originalOf(job, run) : job.id;
    return this.#withTimeout({ ...job, id, ...(await this.#runs.detailsOf(run)) }, []);
  }

  /** Why a failed job has no log, if GitHub says so. */
  async lossOf(job: RemoteJob): Promise<string | undefined> {
    const notes = await this.#notesOn(job);
    if (notes.some((note) => RUNNER_LOST.test(note))) return 'The runner lost communication with the server';
    const refusal = notes.map((note) => NOT_STARTED.exec(note)?.[0]).find(Boolean);
    return refusal && cleanName(refusal);
  }

  async #originalOf(job: RemoteJob, run: GitHubRun): Promise<string> {
    const listed =
      (await this.listed(run.id, Math.min(run.run_started_at, Date.now() - 1000)).catch(ignoring('gone'))) ?? [];
    const twins = listed.filter((other) => other.name === job.name && other.started_at === job.time);
    return (twins.find((other) => other.id === job.id) ?? twins[0] ?? job).id;
  }

  /** GitHub ends a job that hits its timeout as cancelled, and says so only in an annotation. */
  async #withTimeout(job: RemoteJob, siblings: RemoteJob[]): Promise<RemoteJob> {
    if (!mayHaveTimedOut(job, siblings)) return job;
    const said = (await this.#notesOn(job)).map((note) => TIMEOUT.exec(note)?.[0]).find(Boolean);
    return said ? { ...job, status: 'failed', remark: cleanName(`The job has ${said}`) } : job;
  }

  /** A job is a check run of the same id. */
  async #notesOn({ id }: RemoteJob): Promise<string[]> {
    if (Date.now() < this.#notesRefusedUntil) return [];
    const { api, path } = this.#at;
    const call = { to: `read the annotations of job ${id}`, needs: permission('Checks: read'), once: true };
    const shape = z.array(z.object({ message: text }).transform(({ message }) => message.slice(0, 500)));
    try {
      const fetch = async (): Promise<string[]> =>
        (await api.all(`${path}/check-runs/${pathId(id)}/annotations`, shape, call, 100).catch(ignoring('gone'))) ?? [];
      return await this.#notes.load(id, fetch);
    } catch (error) {
      ignoring('setup')(error);
      this.#notesRefusedUntil = Date.now() + LIFE_MS;
      return [];
    }
  }
}
