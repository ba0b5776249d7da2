import { appendFile } from 'node:fs/promises';
import type { Store } from '../../store/store.ts';
import type { TriageReport } from '../triage.ts';
import { type Answer, answerTo } from './answer.ts';
import { answerInMarkdown } from './markdown.ts';

/** Adds to a step summary the answer about one run or request, or else about all the failures that were read. */
export async function writeSummary(path: string, store: Store, report: TriageReport, focused?: Answer): Promise<void> {
  const answer =
    focused ?? (await answerTo(await store.postgres(), report.verdicts, report.isPartial ? 'unread' : undefined));
  // Having read nothing is not the same as having seen no failure.
  if (report.jobs > 0)
    await appendFile(path, `\n${answerInMarkdown(answer, (job) => report.providers.get(job.repo)?.jobUrl(job))}`);
}
