import type { JobStatus } from '../../logs/line.ts';
import type { Job } from '../../store/job.ts';
import type { Commits } from '../commits.ts';
import type { JobInput } from '../job-input.ts';

export type ProviderName = 'github' | 'gitlab';

/** A repository at a provider, and perhaps one run or pull request in it. */
export interface Address {
  provider: ProviderName;
  /** As a URL or a remote named it. Without one, it is the server that the environment names. */
  host?: string | undefined;
  repo: string;
  /** For `Provider.run`. It is `job-ID` where a URL names only a job. */
  run?: string | undefined;
  pullRequest?: number | undefined;
  /** One that a webhook told of. Its log can prove access, where the server shows nothing else. */
  job?: string | undefined;
}

/** A workflow run or a pipeline, with all its attempts. */
export interface Run {
  id: string;
  /** Changes whenever the run does, as with a re-run. */
  stamp: string;
  /** When it was created, in epoch milliseconds. */
  time: number;
  /** Of its latest attempt. */
  outcome: JobStatus | 'running' | 'skipped';
  workflow: string;
  /** What triggered it, at GitHub. */
  event?: string;
  branch: string;
  commit: string;
}

/** One finished attempt of one job. It is plain, redacted data, so it can wait in a queue. */
export interface RemoteJob extends Omit<Job, 'nameInLog' | 'base' | 'log' | 'firstLine' | 'lastLine'> {
  steps: { name: string; seconds: number }[];
  /** What the provider says of its end, where the log may not: a timeout, a lost runner, a bad workflow file. */
  remark?: string | undefined;
  /** Set from a GitHub run's second attempt on. */
  attempt?: number | undefined;
}

export interface PullRequest {
  number: number;
  isOpen: boolean;
  branch: string;
  commit: string;
}

export interface RunFilter {
  since: number;
  until?: number | undefined;
  branch?: string | undefined;
  /** Its name or its file's name. */
  workflow?: string | undefined;
}

/** One repository at GitHub or GitLab. Its methods throw `ProviderError`. */
export interface Provider {
  name: ProviderName;
  /** As the provider spells it. */
  repo: string;
  defaultBranch: string;
  isDefaultGuessed?: boolean | undefined;
  commits: Commits;
  /** Pages of the runs created since then, newest first, each run once. A page is fetched only when it is asked for. */
  runs(filter: RunFilter): AsyncIterable<Run[]>;
  run(id: string): Promise<Run>;
  /** The finished jobs of all attempts, each once. */
  jobsOf(run: Run): Promise<RemoteJob[]>;
  /** Adds what a webhook leaves out, such as the pull request. */
  complete(job: RemoteJob): Promise<RemoteJob>;
  /** Starts to fetch its log, and for a failed job its test reports. */
  open(job: RemoteJob): Promise<JobInput>;
  pullRequest(number: number): Promise<PullRequest>;
  /** The open request from this branch. */
  pullRequestFrom(branch: string): Promise<PullRequest | undefined>;
  /** The runs that tested a request's latest commit. */
  runsOn(request: PullRequest): Promise<Run[]>;
  /** Rewrites our own comment that starts with `marker`, or else adds one if `mayAdd`. */
  comment(request: number, comment: { marker: string; body: string; mayAdd: boolean }): Promise<void>;
  /** Opens a draft request from a pushed branch, unless it has one, and gives its URL. */
  openDraft(draft: { branch: string; into: string; title: string; body: string }): Promise<string>;
  /** Runs the failed jobs again. */
  rerun(run: string): Promise<void>;
  jobUrl(job: Pick<Job, 'id' | 'run'>): string;
}

export interface ConnectOptions {
  env?: NodeJS.ProcessEnv;
  /** The share of the hourly limit that is left for the user's other tools. */
  reserve: number;
  /** The longest wait for a rate limit. A longer one throws, with its `retryAt`. */
  patienceMs: number;
  onWait?: ((message: string) => void) | undefined;
}

/** What a webhook says has happened. */
export type ProviderEvent = { address: Address } & (
  | { kind: 'job'; job: RemoteJob }
  | { kind: 'run'; run: string }
  | { kind: 'request'; request: number; isOpen: boolean }
);

/**
 * - `setup`: the user must change something, such as a token, a permission or a name
 * - `gone`: this run, job or request no longer exists
 * - `limit`: the rate limit, or its reserve, is reached
 * - `down`: it may work later
 */
export type Trouble = 'setup' | 'gone' | 'limit' | 'down';

/** The message is written for the user, and holds no secret. */
export class ProviderError extends Error {
  override readonly name = 'ProviderError';
  readonly trouble: Trouble;
  /** Epoch milliseconds. */
  readonly retryAt: number | undefined;
  /** Of the reply that caused it. */
  readonly status: number | undefined;

  constructor(trouble: Trouble, message: string, retryAt?: number, status?: number) {
    super(message);
    this.trouble = trouble;
    this.retryAt = retryAt;
    this.status = status;
  }
}

export const isTrouble = (error: unknown, ...troubles: Trouble[]): error is ProviderError =>
  error instanceof ProviderError && troubles.includes(error.trouble);

/** For `catch`: these troubles give nothing. */
export const ignoring =
  (...troubles: Trouble[]) =>
  (error: unknown): undefined => {
    if (!isTrouble(error, ...troubles)) throw error;
    return undefined;
  };

/** For `catch`, where work goes on without the provider's answer. */
export const unlessTroubled = ignoring('setup', 'gone', 'limit', 'down');
