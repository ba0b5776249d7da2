import { z } from 'zod';
import type { Content } from '../../content.ts';
import { Lookups } from '../cache.ts';
import { id, pathId, text } from '../fields.ts';
import { contentIn, endOf } from '../job-input.ts';
import { type RemoteJob, unlessTroubled } from '../provider.ts';
import { type Project, READ } from './shapes.ts';

const LIFE_MS = 30_000;

const summaryShape = z.object({ test_suites: z.array(z.object({ name: text, build_ids: z.array(id).catch([]) })) });
const caseShape = z.object({
  status: text,
  name: text,
  classname: text,
  execution_time: z.number().catch(0),
  system_output: text,
  stack_trace: text,
});
const reportShape = z.object({
  test_suites: z.array(z.object({ name: text, test_cases: z.array(caseShape).catch([]) })),
});

const escaped = (value: string): string => value.replace(/[<>&"]/g, (char) => `&#${char.charCodeAt(0)};`);

/** Back into JUnit, so that every report takes one path through parsing and redaction. */
function xmlOf(test: z.output<typeof caseShape>): string {
  const detail = escaped([test.system_output, test.stack_trace].filter(Boolean).join('\n'));
  const hasFailed = test.status === 'failed' || test.status === 'error';
  const outcome = hasFailed ? `<failure>${detail}</failure>` : test.status === 'skipped' ? '<skipped/>' : '';
  const attributes = `classname="${escaped(test.classname)}" name="${escaped(test.name)}" time="${test.execution_time}"`;
  return `<testcase ${attributes}>${outcome}</testcase>`;
}

/** A job's part of its pipeline's test report. It only adds to a log, so any trouble gives none. */
export function reportReader({ api, path }: Project): (job: RemoteJob) => Promise<Content[]> {
  const summaries = new Lookups<z.output<typeof summaryShape>>(50, LIFE_MS);
  const reports = new Lookups<z.output<typeof reportShape>>(2, LIFE_MS);

  async function read(job: RemoteJob): Promise<Content[]> {
    const report = `${path}/pipelines/${pathId(job.run)}/test_report`;
    const call = { to: `read the test report of pipeline ${job.run}`, needs: READ, once: true };
    const ended = Math.min(endOf(job), Date.now());
    const summary = await summaries.load(job.run, () => api.get(`${report}_summary`, summaryShape, call), ended);
    // GitLab pools the tests of parallel jobs, and drops those of a job that was retried.
    const own = summary.test_suites.find((suite) => suite.build_ids.join() === job.id);
    if (!own) return [];
    const { test_suites: suites } = await reports.load(job.run, () => api.get(report, reportShape, call), ended);
    const tests = suites.find((suite) => suite.name === own.name)?.test_cases ?? [];
    const xml = `<testsuite>${tests.map(xmlOf).join('\n')}</testsuite>`;
    return tests.length > 0 ? [contentIn(`the test report of job ${job.id}`, Buffer.from(xml))] : [];
  }

  return async (job) => (await read(job).catch(unlessTroubled)) ?? [];
}
