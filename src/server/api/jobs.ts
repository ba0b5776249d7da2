import { type OpenAPIHono, z } from '@hono/zod-openapi';
import { takeUpload } from '../../app/service/upload.ts';
import { findInLog, outlineLog, showJob, storedLog } from '../../app/stored-log.ts';
import { clip } from '../../logs/line.ts';
import type { StoredLine } from '../../store/clickhouse/lines.ts';
import { type ApiSetting, endpoint } from './endpoint.ts';
import { LOG_MATCHES, LOG_OUTLINE } from './page-schemas.ts';
import { ANSWER, JOB, LINE, TEXT, VERDICT, WRITTEN_NUMBER } from './schemas.ts';

const PAGE_LINES = 10_000;

const FILE = z.file('must be a file').openapi({ type: 'string', format: 'binary' });
const field = TEXT.optional();
const UPLOAD = z.object({
  repo: TEXT,
  job: TEXT,
  id: field.describe('By default, a hash of the upload'),
  status: field.describe('passed, failed or cancelled. By default, failed'),
  time: field,
  commit: field,
  base: field,
  branch: field,
  workflow: field,
  run: field,
  pullRequest: field,
  log: FILE.optional().describe('Plain or gzip'),
  junit: z.union([FILE, z.array(FILE)]).optional(),
});

export function addJobs(api: OpenAPIHono, { service }: ApiSetting): void {
  const { store } = service.pipeline;
  const params = z.object({ id: TEXT });
  const repo = field.describe('Needed if several have a job with this id');
  endpoint(
    api,
    {
      at: 'POST /jobs',
      summary: 'Upload one job of any CI, and get its verdict',
      form: UPLOAD,
      reply: z.object({
        repo: z.string(),
        id: z.string(),
        verdict: z.union([VERDICT, z.null()]),
        answer: ANSWER,
        problems: z.array(z.string()),
      }),
    },
    ({ log, junit = [], ...fields }) => takeUpload(service, { fields, log, reports: [junit].flat() }),
  );
  endpoint(
    api,
    {
      at: 'GET /jobs/{id}',
      summary: 'A job, and its verdict once it has one',
      params,
      query: z.object({ repo }),
      reply: z.object({ job: JOB, verdict: VERDICT.optional() }),
    },
    (request) => showJob(store, request),
  );
  endpoint(
    api,
    {
      at: 'GET /jobs/{id}/log',
      summary: `A job's lines, up to ${PAGE_LINES} at a time`,
      params,
      query: z.object({
        repo,
        from: WRITTEN_NUMBER.optional(),
        to: WRITTEN_NUMBER.optional(),
        chars: WRITTEN_NUMBER.optional().describe('Cut each line to this length'),
      }),
      reply: z.array(LINE),
    },
    async ({ chars, ...request }) => {
      const pages: StoredLine[][] = [];
      // One character more shows that a line goes on.
      for await (const lines of storedLog(store, { ...request, maxLines: PAGE_LINES, chars: chars && chars + 1 }))
        pages.push(lines);
      return pages.flat().map((line) => ({ ...line, text: clip(line.text, chars ?? Infinity) }));
    },
  );
  endpoint(
    api,
    {
      at: 'GET /jobs/{id}/outline',
      summary: "A job's steps and symptoms, by line",
      params,
      query: z.object({ repo }),
      reply: LOG_OUTLINE,
    },
    (request) => outlineLog(store, request),
  );
  endpoint(
    api,
    {
      at: 'GET /jobs/{id}/search',
      summary: "The lines of a job's log that hold some text",
      params,
      query: z.object({ repo, q: TEXT.min(1).max(500) }),
      reply: LOG_MATCHES,
    },
    (request) => findInLog(store, request),
  );
}
