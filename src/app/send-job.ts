import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import type { Bytes } from '../logs/read/decode.ts';
import { parseJUnit, type TestResult } from '../logs/read/junit.ts';
import { Redactor, redactText } from '../logs/read/redact.ts';
import { visibleText } from '../logs/read/terminal.ts';
import { wholeLines } from '../logs/read/whole-lines.ts';
import { type CiFields, fieldsFromCi } from '../sources/ci-variables.ts';
import { contentOf, fileContent } from '../sources/content.ts';
import { Checkout } from '../sources/git.ts';
import { type Problem, problemWith } from '../sources/problem.ts';
import { Refusal } from './errors.ts';
import type { Uploaded } from './service/upload.ts';

const TIMEOUT_MS = 600_000;
const OUTCOME_TAG = { passed: '', failed: 'failure', skipped: 'skipped', flaky: 'flakyFailure' };

export interface JobToSend {
  url: string;
  token: string | undefined;
  log: string | undefined;
  reports: string[];
  fields: CiFields & Partial<Record<'id' | 'status' | 'time', string>>;
  onProblem(problem: Problem): void;
}

/** A line with no secret goes as it is, with its CI system's marks. So does what was read before a fault. */
async function* redactedLog(bytes: Bytes, onFault: (error: unknown) => void): AsyncGenerator<string> {
  const redactor = new Redactor();
  const redacted = (raw: string): string => {
    const visible = visibleText(raw);
    const safe = redactor.redact(visible);
    return safe === visible && (raw === visible || redactText(raw) === raw) ? raw : safe;
  };
  let hasLines = false;
  try {
    for await (const lines of wholeLines(bytes)) {
      yield `${lines.map(redacted).join('\n')}\n`;
      hasLines = true;
    }
  } catch (error) {
    if (!hasLines) throw error;
    onFault(error);
  }
}

const escaped = (text: string): string => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

/** Reading a report redacts it, so it is written anew from what was read. */
async function* redactedReport(bytes: Bytes): AsyncGenerator<string> {
  const tests: TestResult[] = [];
  await parseJUnit(bytes, (test) => tests.push(test));
  yield '<testsuite>';
  for (const { suite, name, status, seconds, detail } of tests) {
    const tag = OUTCOME_TAG[status];
    yield `<testcase classname="${escaped(suite)}" name="${escaped(name)}" time="${seconds}">${tag && `<${tag}>${escaped(detail)}</${tag}>`}</testcase>`;
  }
  yield '</testsuite>';
}

async function fieldsOf({ fields, log }: JobToSend): Promise<Record<string, string | undefined>> {
  const all = {
    ...fieldsFromCi(),
    ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value)),
  } as JobToSend['fields'];
  const checkout = await Checkout.open('.');
  const repo = all.repo ?? /(?<![^/:])([^/:]+\/[^/]+?)(?:\.git)?\/?$/.exec((await checkout?.remotes())?.[0] ?? '')?.[1];
  const file = log && log !== '-' ? log : undefined;
  const job = all.job ?? (file && basename(file).replace(/(?:\.(?:log|txt|gz)){1,4}$/, ''));
  if (!repo || !job) throw new Refusal(`Name the ${repo ? 'job with --job' : 'repository with --repo'}.`);
  const written = file ? await stat(file).catch(() => undefined) : undefined;
  return {
    ...all,
    repo,
    job,
    status: all.status?.replace(/^\d+$/, (code) => (Number(code) === 0 ? 'passed' : 'failed')),
    commit: all.commit ?? (await checkout?.resolve('HEAD')),
    branch: all.branch ?? (await checkout?.currentBranch()),
    // The time tells two runs with the same output apart. A file's stays the same when it is sent again.
    time: all.time ?? (all.id ? undefined : new Date(written?.mtimeMs ?? Date.now()).toISOString()),
  };
}

async function formOf(job: JobToSend): Promise<FormData> {
  const form = new FormData();
  for (const [name, value] of Object.entries(await fieldsOf(job))) if (value) form.set(name, redactText(value));
  const attach = async (
    field: string,
    path: string,
    redacted: (bytes: Bytes, onFault: (error: unknown) => void) => AsyncIterable<string>,
  ): Promise<void> => {
    const { bytes } = path === '-' ? contentOf(path, -1, () => process.stdin) : fileContent(path, -1);
    const onFault = (error: unknown): void => job.onProblem(problemWith(path, error));
    try {
      form.append(
        field,
        new Blob([await buffer(Readable.from(redacted(bytes, onFault)).compose(createGzip()))]),
        basename(path),
      );
    } catch (error) {
      onFault(error);
    }
  };
  if (job.log) await attach('log', job.log, redactedLog);
  for (const report of job.reports) await attach('junit', report, redactedReport);
  if (!form.has('log') && !form.has('junit')) throw new Refusal('Nothing was sent.');
  return form;
}

/** Sends one job to a server, redacted. */
export async function sendJob(job: JobToSend): Promise<Uploaded> {
  const url = new URL('api/jobs', job.url.replace(/(?<!\/)\/*$/, '/'));
  const response = await fetch(url, {
    method: 'POST',
    headers: job.token ? { authorization: `Bearer ${job.token}` } : {},
    body: await formOf(job),
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(({ cause, name }) => {
    throw new Refusal(`${url.origin} could not be reached (${cause?.code ?? cause?.message ?? name}).`);
  });
  const body = (await response.json().catch(() => ({}))) as Uploaded & { error?: string };
  if (response.ok && body.answer) return body;
  if (response.status === 401) throw new Refusal(`${url.origin} refused the token. Set CULPRIT_TOKEN to the server's.`);
  throw new Refusal(body.error ?? `${url.origin} answered ${response.status}, and may not be a Culprit server.`);
}
