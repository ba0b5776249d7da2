import { PassingLines } from '../logs/baseline.ts';
import { Condenser } from '../logs/condense.ts';
import { excerpt } from '../logs/excerpt.ts';
import { type JobStatus, type Line, type Quote, quote } from '../logs/line.ts';
import type { TestResult } from '../logs/read/junit.ts';
import { safeText } from '../logs/read/redact.ts';
import { reportedTestSymptom } from '../logs/symptoms/from-test.ts';
import { readSource } from '../sources/files.ts';
import { type JobInput, Skipped } from '../sources/job-input.ts';
import { Problem } from '../sources/problem.ts';
import { readJob } from '../sources/read-job.ts';

export interface ExplainRequest {
  sources: string[];
  /** Logs of passing runs, whose lines explain nothing. */
  passing: string[];
  budget: number;
  onProblem(problem: Problem): void;
}

export interface Explanation {
  log: string;
  status: JobStatus;
  cutShort: boolean;
  lines: Quote[];
}

async function* inputsOf(
  sources: string[],
  onProblem: (problem: Problem) => void,
): AsyncGenerator<{ source: string; input: JobInput }> {
  for (const source of sources) {
    for await (const item of readSource(source)) {
      if (item instanceof Problem) onProblem(item);
      else if (!(item instanceof Skipped)) yield { source, input: item };
    }
  }
}

/** A test report has no lines of its own to number, so its failures are quoted with `n` 0. */
function quoteTests(tests: TestResult[], budget: number): Quote[] {
  const quotes = tests.map(reportedTestSymptom).flatMap(({ title, lines }) => [quote({ n: 0, text: title }), ...lines]);
  let left = budget;
  return quotes.filter(({ text }) => {
    left -= text.length + 1;
    return left >= 0;
  });
}

/** The lines that explain each log's failure. It opens no database. */
export async function* explain({ sources, passing, budget, onProblem }: ExplainRequest): AsyncGenerator<Explanation> {
  const read = async (input: JobInput, addLine: (line: Line) => void, addTest = (_: TestResult): void => {}) => {
    const { jobs, problems } = await readJob(input, { addLine, addTest, endJob: () => 0 });
    problems.forEach(onProblem);
    return jobs.map(({ job }) => job);
  };
  const passed = new PassingLines();
  const baseline = passing.length > 0 ? [passed] : [];
  for await (const { input } of inputsOf(passing, onProblem)) await read(input, (line) => passed.add(line.text));
  for await (const { source, input } of inputsOf(sources, onProblem)) {
    const condenser = new Condenser();
    const failedTests: TestResult[] = [];
    const jobs = await read(
      input,
      (line) => condenser.add(line),
      (test) => test.status === 'failed' && failedTests.push(test),
    );
    const worst =
      jobs.find((job) => job.status === 'failed') ?? jobs.find((job) => job.status === 'cancelled') ?? jobs[0];
    if (!worst) continue;
    const lines = input.log.length > 0 ? excerpt(condenser.lines(), budget, baseline) : quoteTests(failedTests, budget);
    const log =
      source === '-' && input.origin.row === undefined
        ? '-'
        : input.log.length === 1
          ? (input.log[0]?.name as string)
          : input.origin.file;
    yield { log: safeText(log), status: worst.status, cutShort: worst.log === 'cut-short', lines };
  }
}
