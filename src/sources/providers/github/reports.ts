import { z } from 'zod';
import { BadInput } from '../../../logs/bad-input.ts';
import type { Content } from '../../content.ts';
import { openArchive } from '../../zip.ts';
import { Lookups } from '../cache.ts';
import { id, name, pathId, time } from '../fields.ts';
import { contentIn, endOf } from '../job-input.ts';
import { ProviderError, type RemoteJob } from '../provider.ts';
import { gather } from '../wire.ts';
import type { Jobs } from './jobs.ts';
import type { Repository } from './repository.ts';
import { type GitHubJob, READ_ACTIONS } from './shapes.ts';

const MAX_ARTIFACTS = 5;
const MAX_ARTIFACT_BYTES = 10 * 2 ** 20;
const MAX_UNPACKED_BYTES = 32 * 2 ** 20;
const MAX_FILES = 2000;
/** Times are whole seconds, from several clocks. */
const SLACK_MS = 2000;
const LIFE_MS = 30_000;

const REPORT_NAME = /[jx]unit|surefire|failsafe|\.xml$|(?<!la)test|spec|report|result/i;
const OTHER_NAME = /coverage|screenshot|video|trace|html|playwright-report|blob-report|sarif|binar|\.dockerbuild$/i;
const UPLOADING_STEP = /upload|artifact|archive/i;

const artifactShape = z.object({
  id,
  name,
  size_in_bytes: z.number().catch(0),
  expired: z.boolean().catch(false),
  created_at: time,
});
const artifactList = z.object({ artifacts: z.array(artifactShape) }).transform((page) => page.artifacts);
type Artifact = z.output<typeof artifactShape>;

const looksLikeReport = (artifact: Artifact): boolean =>
  !artifact.expired &&
  artifact.size_in_bytes <= MAX_ARTIFACT_BYTES &&
  REPORT_NAME.test(artifact.name) &&
  (/[jx]unit/i.test(artifact.name) || !OTHER_NAME.test(artifact.name));

const spans = (start: number, end: number, at: number): boolean =>
  start > 0 && start <= at && at <= (end || Infinity) + SLACK_MS;

const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[a-z]+|\d+(?:\.\d+)*/g));

/** An artifact names only its run. Its job was running, and best of all uploading, when it was made, and is named most like it. */
function makerOf({ name: title, created_at: at }: Artifact, jobs: GitHubJob[]): GitHubJob | undefined {
  const running = jobs.filter((job) => job.conclusion !== 'skipped' && spans(job.started_at, job.completed_at, at));
  const uploading = running.filter(({ steps }) =>
    steps.some(
      (step) =>
        UPLOADING_STEP.test(step.name) &&
        step.conclusion !== 'skipped' &&
        spans(step.started_at, step.completed_at, at),
    ),
  );
  const words = wordsOf(title);
  const [best, second] = (uploading.length > 0 ? uploading : running)
    .map((job) => ({ job, shared: [...wordsOf(job.name)].filter((word) => words.has(word)).length }))
    .sort((a, b) => b.shared - a.shared);
  return best && best.shared > (second?.shared ?? -1) ? best.job : undefined;
}

/** Looks at the root element, past any declaration, comment or byte-order mark. */
function isJUnit(xml: Buffer): boolean {
  const head = xml
    .toString('latin1', 0, 4096)
    .replaceAll('\0', '')
    .replace(/<!--.*?(?:-->|$)/gs, '');
  return /^testsuites?$/i.test(/<([a-z][\w:.-]*)/i.exec(head)?.[1] ?? '');
}

async function reportsIn(title: string, bytes: Buffer): Promise<Content[]> {
  if (bytes.toString('latin1', 0, 2) !== 'PK') return isJUnit(bytes) ? [contentIn(title, bytes)] : [];
  const archive = await openArchive(title, bytes);
  const reports: Content[] = [];
  let room = MAX_UNPACKED_BYTES;
  for (const [, entry] of [...archive.entries].filter(([path]) => /\.xml$/i.test(path)).slice(0, MAX_FILES)) {
    const xml = entry.size <= room ? await gather(entry.bytes, room) : undefined;
    room -= xml?.length ?? 0;
    if (xml && isJUnit(xml)) reports.push(contentIn(entry.name, xml));
  }
  return reports;
}

function none(error: unknown): Content[] {
  if (error instanceof ProviderError || error instanceof BadInput) return [];
  throw error;
}

/** JUnit reports from a run's artifacts. They only add to a log, so any trouble gives none. */
export class Reports {
  readonly #at: Repository;
  readonly #jobs: Jobs;
  readonly #lists = new Lookups<Artifact[]>(50, LIFE_MS);

  constructor(at: Repository, jobs: Jobs) {
    this.#at = at;
    this.#jobs = jobs;
  }

  of(job: RemoteJob): Promise<Content[]> {
    return this.#fetch(job).catch(none);
  }

  async #fetch(job: RemoteJob): Promise<Content[]> {
    const { api, path } = this.#at;
    const call = { to: `read the artifacts of run ${job.run}`, needs: READ_ACTIONS };
    const ended = Math.min(endOf(job), Date.now());
    const list = (): Promise<Artifact[]> =>
      api.all(`${path}/actions/runs/${pathId(job.run)}/artifacts`, artifactList, call, 1000);
    const candidates = (await this.#lists.load(job.run, list, ended)).filter(
      (artifact) => looksLikeReport(artifact) && spans(job.time, endOf(job), artifact.created_at),
    );
    if (candidates.length === 0) return [];
    const jobs = await this.#jobs.listed(job.run, ended);
    const own = candidates.filter((artifact) => makerOf(artifact, jobs)?.id === job.id).slice(0, MAX_ARTIFACTS);
    const read = async (artifact: Artifact): Promise<Content[]> => {
      const zip = `${path}/actions/artifacts/${artifact.id}/zip`;
      const bytes = await api.download(zip, call, (body) => gather(body, MAX_ARTIFACT_BYTES));
      return bytes ? reportsIn(artifact.name, bytes) : [];
    };
    return (await Promise.all(own.map((artifact) => read(artifact).catch(none)))).flat();
  }
}
