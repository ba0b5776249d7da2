import { z } from 'zod';
import { BadInput } from '../../logs/bad-input.ts';
import { PassingLines } from '../../logs/baseline.ts';
import { clip, QUOTED_LINE_CHARS, type Quote } from '../../logs/line.ts';
import type { ClickHouse } from '../../store/clickhouse/engine.ts';
import { readLog, scanLines, searchLog } from '../../store/clickhouse/lines.ts';
import type { Job } from '../../store/job.ts';
import { jobIn, tool } from './scope.ts';

const READ_LINES = 120;
const MATCHES = 30;
const DIFFERING_LINES = 25;

const job = z.string().describe('a job id');
const line = z
  .int()
  .min(1)
  .max(2 ** 31);
const numbered = (lines: Quote[]): string[] => lines.map(({ n, text }) => `${n} ${clip(text, QUOTED_LINE_CHARS)}`);

/** The first and the last of the lines that one job prints and the other doesn't. Set-up comes first, and the failure last. */
async function linesOnlyIn(clickhouse: ClickHouse, one: Job, other: Job): Promise<string[]> {
  const others = new PassingLines();
  await scanLines(
    clickhouse,
    [other],
    () =>
      ({ text }) =>
        others.add(text),
  );
  const kept: Quote[] = [];
  let count = 0;
  await scanLines(clickhouse, [one], () => (each) => {
    if (!each.text || others.has(each.text)) return;
    count++;
    if (kept.push(each) > DIFFERING_LINES) kept.splice(DIFFERING_LINES >> 1, 1);
  });
  const lines = numbered(kept.map(({ n, text }) => ({ n, text: clip(text, QUOTED_LINE_CHARS / 2) })));
  return count > kept.length ? lines.toSpliced(DIFFERING_LINES >> 1, 0, `[${count - kept.length} more cut]`) : lines;
}

export const LOG_TOOLS = {
  search_log: tool({
    description: "The lines of a job's log that match a regular expression, in any letter case.",
    input: z.object({ job, pattern: z.string().min(1).max(500) }),
    async run({ job: id, pattern }, scope) {
      const lines = await searchLog(scope.store.clickhouse, await jobIn(scope, id), pattern, MATCHES + 1);
      return (
        [...numbered(lines.slice(0, MATCHES)), ...(lines.length > MATCHES ? [`[cut at ${MATCHES} matches]`] : [])].join(
          '\n',
        ) || 'No line matches.'
      );
    },
  }),
  read_log: tool({
    description: `A range of a job's log, of at most ${READ_LINES} lines.`,
    input: z.object({ job, from: line, to: line }),
    async run({ job: id, from, to }, scope) {
      const found = await jobIn(scope, id);
      const last = Math.min(to, from + READ_LINES - 1);
      const rows: string[] = [];
      for await (const lines of readLog(scope.store.clickhouse, found, from, last))
        rows.push(...numbered(lines.filter(({ text }) => text)));
      if (last < Math.min(to, found.lastLine)) rows.push(`[cut at line ${last}]`);
      return rows.join('\n') || `Nothing there. The log has lines ${found.firstLine} to ${found.lastLine}.`;
    },
  }),
  compare_with_passing: tool({
    description:
      'The lines that a failed job prints and a passing run does not, and the reverse. By default, the last run that passed.',
    input: z.object({ job, passing: job.optional() }),
    async run({ job: id, passing }, scope) {
      const failed = await jobIn(scope, id);
      const [passed] = passing
        ? [await jobIn(scope, passing)]
        : (await scope.historyAround(failed)).passingLogs(failed, 1);
      if (!passed) throw new BadInput('no passing run of this job has a log');
      const { clickhouse } = scope.store;
      return [
        `Only in job ${failed.id}:`,
        ...(await linesOnlyIn(clickhouse, failed, passed)),
        `Only in job ${passed.id}, which ${passed.status}:`,
        ...(await linesOnlyIn(clickhouse, passed, failed)),
      ].join('\n');
    },
  }),
};
