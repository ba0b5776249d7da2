import { createHash } from 'node:crypto';
import { BadInput } from '../../logs/bad-input.ts';
import { safeText } from '../../logs/read/redact.ts';
import { contentOf } from '../../sources/content.ts';
import { detailsOf, parseManifestRow } from '../../sources/manifest-row.ts';
import { type LedgerEntry, storedEntries } from '../../store/postgres/ledger.ts';
import { markHeard } from '../../store/postgres/syncing.ts';
import { type VerdictReport, verdictsOf } from '../../store/postgres/verdicts.ts';
import { type Answer, answerTo } from '../answers/answer.ts';
import { Refusal } from '../errors.ts';
import { Ingestion } from '../ingest.ts';
import type { Service } from './service.ts';

export interface Upload {
  /** Those of a manifest's row. */
  fields: Record<string, string | undefined>;
  log?: File | undefined;
  reports: File[];
}

export interface Uploaded {
  repo: string;
  id: string;
  /** Null for a job that passed. */
  verdict: VerdictReport | null;
  answer: Answer;
  /** Files that could not be read in full. The job is stored with the rest. */
  problems: string[];
}

/** The same upload always gets the same id, so that a client may try again. */
async function idOf({ fields, log, reports }: Upload): Promise<string> {
  const hash = createHash('sha256').update(JSON.stringify(Object.entries(fields).sort()));
  for (const file of log ? [log, ...reports] : reports) for await (const chunk of file.stream()) hash.update(chunk);
  return `${fields.job?.slice(0, 100)}@${hash.digest('hex').slice(0, 12)}`;
}

/** Stores and judges one job of any CI. It is done at once, since a log that waited in the queue would be unredacted. */
export async function takeUpload({ pipeline, tasks }: Service, upload: Upload): Promise<Uploaded> {
  const { store } = pipeline;
  const { fields, log, reports } = upload;
  const row = parseManifestRow(
    JSON.stringify({
      ...fields,
      id: fields.id || (await idOf(upload)),
      status: fields.status || 'failed',
      time: fields.time || Date.now(),
    }),
  );
  const details = detailsOf(row);
  if (!details) throw new BadInput('a skipped job has nothing to store');
  const { repo, id } = row;
  const sql = await store.postgres();
  const [stored] = await storedEntries(sql, [row]);
  const content = (file: File) => contentOf(safeText(file.name), file.size, () => file.stream());
  const [logs, problems]: [File[], string[]] = [log ? [log] : [], []];
  const sizes = [...logs, ...reports].map(({ size }) => size).join();
  const refuseOther = (entry: LedgerEntry | undefined): void => {
    const isOther =
      entry && (entry.name !== row.job || entry.status !== row.status || (fields.time && entry.time !== row.time));
    if (isOther || (entry?.faults === 0 && entry.sizes.join() !== sizes))
      throw new Refusal(`id "${id}" is already taken by another job of ${repo}; each attempt needs its own`);
  };
  refuseOther(stored);
  await Ingestion.of(store, { given: {}, onProblem: (problem) => problems.push(String(problem)) }, (ingestion) =>
    ingestion.read(
      {
        // Where the sender names no time, the log's own is better than that of its arrival.
        given: { ...details, time: fields.time ? row.time : stored?.time },
        guessed: { time: row.time },
        log: logs.map(content),
        reports: reports.map(content),
        origin: { file: id },
      },
      { isFinal: !stored },
    ),
  );
  // Another upload may have taken the id meanwhile.
  refuseOther((await storedEntries(sql, [row]))[0]);
  await markHeard(sql, repo);
  await tasks.followUp(repo);
  await pipeline.judge([repo]);
  const verdicts = await verdictsOf(sql, [row]);
  return { repo, id, verdict: verdicts[0] ?? null, answer: await answerTo(sql, verdicts), problems };
}
