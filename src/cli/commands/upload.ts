import { urlIn } from '../../app/config.ts';
import { type JobToSend, sendJob } from '../../app/send-job.ts';
import { type GlobalFlags, UsageError } from '../flags.ts';
import { printJson, printLines, reportProblem } from '../output.ts';
import { renderAnswer } from '../render/answer.ts';

type Flags = GlobalFlags & JobToSend['fields'] & { url?: string; junit?: string[] };

export async function run(log: string | undefined, flags: Flags): Promise<void> {
  const { json, data: _, url: named, junit = [], ...fields } = flags;
  const url = named ? urlIn({ '--url': named }, '--url') : urlIn(process.env, 'CULPRIT_URL');
  if (!url) throw new UsageError('Name the server with --url or CULPRIT_URL.');
  if (!log && junit.length === 0) throw new UsageError('Name a log, or reports with --junit.');
  const token = process.env.CULPRIT_TOKEN?.trim();
  const sent = await sendJob({ url, token, log, reports: junit, fields, onProblem: reportProblem });
  const { repo, id, verdict, answer, problems } = sent;
  for (const problem of problems) reportProblem(problem);
  if (json) return printJson([{ repo, id, verdict: null, ...verdict }]);
  await printLines([`Job ${id} of ${repo}: ${verdict?.verdict ?? 'stored'}`, ...renderAnswer(answer)]);
}
