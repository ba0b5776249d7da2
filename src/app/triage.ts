import { existsSync } from 'node:fs';
import type { Cascade } from '../decide/cascade.ts';
import type { InvestigatorOptions } from '../investigate/planning/investigator.ts';
import { Problem } from '../sources/problem.ts';
import { parseAddress } from '../sources/providers/address.ts';
import { type Provider, ProviderError, type RunFilter } from '../sources/providers/provider.ts';
import { keyOf } from '../store/job.ts';
import { setDefaultBranch } from '../store/postgres/repos.ts';
import { type VerdictReport, verdictsOf } from '../store/postgres/verdicts.ts';
import type { Store } from '../store/store.ts';
import type { Answering } from './config.ts';
import type { Intake, StreamReport } from './events/intake.ts';
import type { ReadOptions } from './events/read.ts';
import { type Ingested, ingest } from './ingest.ts';
import type { Found, Owed } from './investigations.ts';
import { issuesIn, Pipeline } from './pipeline.ts';
import type { RemoteSource } from './remote/read.ts';
import type { Lead, RemoteRead } from './remote/triage.ts';
import { applyRetention } from './retention.ts';

const EVENTS = 'events:';

export interface Progress {
  doing: 'Reading' | 'Fetching runs' | 'Judging' | 'Investigating';
  done: number;
  total: number;
  lines?: number;
}

export interface TriageRequest {
  sources: (string | RemoteSource)[];
  /** A stream that is being followed. */
  intake?: Intake;
  models: InvestigatorOptions;
  checkout?: string | undefined;
  repo?: string | undefined;
  defaultBranch?: string | undefined;
  /** For providers. */
  filter: Partial<RunFilter>;
  allLogs?: boolean | undefined;
  answering: Answering;
  retentionDays?: number | undefined;
  onProblem(problem: Problem): void;
  onNotice(message: string): void;
  onProgress?: (progress: Progress) => void;
  onLead?: (lead: Lead) => Promise<void>;
}

export interface TriageReport extends Pick<Ingested, 'lines' | 'cutShort' | 'skipped'> {
  jobs: number;
  /** Whether a provider has jobs that could not be read. */
  isPartial: boolean;
  /** Of the failed jobs in the sources, oldest first. */
  verdicts: VerdictReport[];
  issues: Found[];
  streams: StreamReport[];
  owed: Owed | undefined;
  /** By repository. */
  providers: Map<string, Provider>;
}

const isEvents = (source: string | RemoteSource): source is string => String(source).startsWith(EVENTS);

export async function eventOptionsOf(request: TriageRequest, cascade: Cascade): Promise<ReadOptions> {
  const { loadEventSetup } = await import('./events/setup.ts');
  return { ...request, stream: request.repo, cascade, setup: await loadEventSetup() };
}

async function readStreams({ store, cascade }: Pipeline, request: TriageRequest): Promise<StreamReport[]> {
  const { sources, intake } = request;
  const inputs = intake ? [intake] : sources.filter(isEvents).map((source) => source.slice(EVENTS.length));
  if (inputs.length === 0) return [];
  return (await import('./events/read.ts')).readEvents(store, inputs, await eventOptionsOf(request, cascade));
}

/** Such as `acme/web` or `github.com/acme/web`. */
const isBareRepo = (source: string): boolean =>
  /^\w[\w.-]*(?:\/[\w-]+)+$/.test(source) && !existsSync(source.split('/', 1)[0] as string);

function sortSources({ sources, onProblem }: TriageRequest): { files: string[]; remotes: RemoteSource[] } {
  const [files, remotes]: [string[], RemoteSource[]] = [[], []];
  for (const source of sources.filter((each): boolean => !isEvents(each))) {
    try {
      const address = typeof source === 'string' && parseAddress(source);
      if (typeof source !== 'string') remotes.push(source);
      else if (address) remotes.push({ address });
      else if (isBareRepo(source))
        onProblem(
          new Problem(source, 'no such file. A repository is github:owner/repo, gitlab:group/project or its URL'),
        );
      else files.push(source);
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      onProblem(new Problem(String(source), error.message));
    }
  }
  return { files, remotes };
}

async function readRemotes(pipeline: Pipeline, remotes: RemoteSource[], request: TriageRequest): Promise<RemoteRead[]> {
  const reads: RemoteRead[] = [];
  for (const source of remotes) {
    const read = await (await import('./remote/triage.ts')).triageRemote(pipeline, source, {
      ...request,
      onWait: request.onNotice,
      onProgress: (progress) => request.onProgress?.({ doing: 'Fetching runs', ...progress }),
    });
    if (read) reads.push(read);
  }
  return reads;
}

async function answer(
  pipeline: Pipeline,
  audiences: (RemoteRead | { repo: string })[],
  request: TriageRequest,
): Promise<void> {
  const { answering, onNotice, onProblem } = request;
  if (!Object.values(answering).some(Boolean)) return;
  const { sendAnswers } = await import('./answers/send.ts');
  for (const audience of audiences) {
    await sendAnswers(pipeline, { ...answering, ...audience, onProblem, onSent: onNotice }).catch(
      ({ message }: Error) => onProblem(new Problem(audience.repo, message)),
    );
  }
}

/** Stores the jobs of the sources, gives each failed one a verdict, and investigates the issues that they hit. */
export async function triage(store: Store, request: TriageRequest): Promise<TriageReport> {
  const { repo, defaultBranch, onProblem, onProgress } = request;
  const pipeline = await Pipeline.open(store, request.models, request.checkout);
  const { files, remotes } = sortSources(request);
  const narrowing = Object.entries(request.filter ?? {}).find(([, value]) => value !== undefined);
  if (narrowing && files.length > 0)
    request.onNotice(`--${narrowing[0]} narrows only what is read from GitHub or GitLab, and not files.`);
  const { commits, ...read } = await ingest(store, files, {
    given: repo ? { repo } : {},
    onProblem,
    onProgress: ({ jobs, knownJobs, lines }) => onProgress?.({ doing: 'Reading', done: jobs, total: knownJobs, lines }),
  });
  const postgres = await store.postgres();
  await pipeline.checkouts.remember(commits);
  const reads = await readRemotes(pipeline, remotes, request);
  const streams = await readStreams(pipeline, request);
  const local = [...new Set([...commits.keys(), ...streams.map(({ stream }) => stream)])];
  const repos = [...new Set([...local, ...reads.map((each) => each.repo)])];
  if (defaultBranch) await setDefaultBranch(postgres, repos, defaultBranch);
  // What other processes have stored is theirs to judge.
  await pipeline.judge(store.role === 'holder' ? undefined : repos, (done, total) =>
    onProgress?.({ doing: 'Judging', done, total }),
  );
  const owed = await pipeline.investigateWaiting(repos);
  const jobs = [
    ...new Map([read, ...reads].flatMap((each) => each.jobs.map((job) => [keyOf(job), job] as const))).values(),
  ];
  const episodes = streams.flatMap((stream) => stream.jobs);
  const verdicts = await verdictsOf(postgres, [
    ...jobs.filter((job) => job.status !== 'passed'),
    ...new Map(episodes.map((job) => [keyOf(job), job])).values(),
  ]);
  const issues = await pipeline.find(issuesIn(verdicts), (done, total) =>
    onProgress?.({ doing: 'Investigating', done, total }),
  );
  await answer(pipeline, [...reads, ...local.map((name) => ({ repo: name }))], request);
  await applyRetention(store, request.retentionDays);
  await pipeline.idle();
  return {
    ...read,
    lines: reads.reduce((sum, { lines }) => sum + lines, read.lines),
    jobs: jobs.length,
    isPartial: reads.filter(({ isWhole }) => isWhole).length < remotes.length,
    verdicts,
    streams,
    owed,
    issues,
    providers: new Map(reads.map((each) => [each.repo, each.provider])),
  };
}
