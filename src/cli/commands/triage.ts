import { join } from 'node:path';
import type { Answer } from '../../app/answers/answer.ts';
import { loadAnswering, loadRetention } from '../../app/config.ts';
import type { Lead } from '../../app/remote/triage.ts';
import { type TriageReport, type TriageRequest, triage } from '../../app/triage.ts';
import { safeText } from '../../logs/read/redact.ts';
import { investigatorOptions } from '../cascade.ts';
import { type GlobalFlags, UsageError } from '../flags.ts';
import { printJson, printLines, reportProblem, showStatus, tell } from '../output.ts';
import { renderLead } from '../render/answer.ts';
import { progressBar } from '../render/progress.ts';
import { streamTallies } from '../render/streams.ts';
import { dim, plural, someOf } from '../render/style.ts';
import { renderNews, renderTriage } from '../render/triage.ts';
import { withStore } from '../session.ts';
import { suggester } from '../suggest.ts';

const NAMED_FILES = 3;
const LIVE = 'events:-';

interface TriageFlags extends GlobalFlags {
  checkout?: string;
  repo?: string;
  defaultBranch?: string;
  since?: string;
  branch?: string;
  workflow?: string;
  allLogs?: boolean;
  comment?: boolean;
  rerun?: boolean;
  summary?: boolean;
  isExample?: boolean;
}

function tellOfFiles({ cutShort, skipped }: TriageReport): void {
  for (const file of cutShort) tell(`${file}: the log is cut short`);
  const named = skipped.slice(0, NAMED_FILES).join(', ') + (skipped.length > NAMED_FILES ? ', …' : '');
  if (skipped.length > 0) tell(`Passed over ${plural(skipped.length, 'file')} not named like a log: ${named}`);
}

function jsonRows({ verdicts, issues }: TriageReport): object[] {
  const titles = new Map(issues.map(({ issue }) => [issue.id, issue.title]));
  return verdicts.map((report) => ({
    ...report,
    time: new Date(report.time).toISOString(),
    title: titles.get(report.issues[0] ?? 0) ?? null,
  }));
}

async function sourcesOf(named: string[], { checkout }: TriageFlags): Promise<TriageRequest['sources']> {
  if (named.length > 0) return named;
  const here = await (await import('../../app/remote/here.ts')).sourceHere(checkout);
  if (here) return [here];
  throw new UsageError(
    'This is no git checkout, so name a source, as in "culprit triage github:owner/repo" or "culprit triage build.log". ' +
      '"culprit --help" lists the commands.',
  );
}

function summaryFile({ summary }: TriageFlags): string | undefined {
  const path = process.env.GITHUB_STEP_SUMMARY;
  if (summary && !path) throw new UsageError('--summary writes to the file in GITHUB_STEP_SUMMARY, which is not set.');
  return summary ? path : undefined;
}

/** Prints each verdict as it comes, and the tally at the end. */
async function runLive(request: TriageRequest, flags: TriageFlags): Promise<void> {
  if (request.sources.length > 1) throw new UsageError(`${LIVE} is followed until it ends, so name no other source.`);
  const { followStdin } = await import('./follow.ts');
  await followStdin({ ...request, onProgress: () => {} }, flags, (report, isLast) =>
    flags.json
      ? printJson(jsonRows(report))
      : printLines([...renderNews(report, suggester(flags)), ...(isLast ? streamTallies(report) : [])]),
  );
}

export async function run(named: string[], flags: TriageFlags): Promise<void> {
  const { branch, workflow, isExample } = flags;
  const since = flags.since === undefined ? undefined : (await import('../since.ts')).parseSince(flags.since);
  const [summary, sources, options] = [
    summaryFile(flags),
    await sourcesOf(named, flags),
    await investigatorOptions(flags),
  ];
  let focused: Answer | undefined;
  const onLead = async (lead: Lead): Promise<void> => {
    showStatus('');
    if (lead.focus) focused = lead.answer;
    const lines = renderLead(lead, suggester(flags));
    if (lead.focus && !flags.json) await printLines(lines);
    else if (lines.length > 0) tell(lines.join('\n'));
  };
  const request: TriageRequest = {
    ...flags,
    sources,
    filter: { since, branch, workflow },
    ...(isExample
      ? { models: { data: options.data }, answering: {} }
      : { models: options, answering: loadAnswering(flags), retentionDays: loadRetention() }),
    onProblem: reportProblem,
    onNotice: tell,
    onProgress: progressBar(),
    onLead,
  };
  if (named.includes(LIVE)) return runLive(request, flags);
  const report = await withStore({ ...flags, embedded: isExample }, 'triage', async (store) => {
    const done = await triage(store, request);
    if (summary) await (await import('../../app/answers/summary.ts')).writeSummary(summary, store, done, focused);
    return done;
  });
  showStatus('');
  tellOfFiles(report);
  const { owed } = report;
  if (owed)
    tell(
      `${plural(owed.issues.length, 'issue waits', 'issues wait')} for the next triage (${someOf(owed.issues.map((id) => `#${id}`))}), as ${safeText(owed.why)}`,
    );
  if (flags.json) return printJson(jsonRows(report));
  const hasSaidAll = focused ? named.length === 1 : report.jobs + report.streams.length === 0 && process.exitCode === 1;
  if (!hasSaidAll)
    await printLines([
      ...(focused ? ['', dim('In the whole repository:')] : []),
      ...renderTriage(report, suggester(flags)),
    ]);
}

/** The example has a data folder of its own, so that it never mixes with the user's history, and spends nothing. */
export async function runExample(folder: string, flags: GlobalFlags): Promise<void> {
  const { prepareExample } = await import('../../app/example.ts');
  const { manifest, checkout } = await prepareExample(folder);
  tell("Two weeks of a made-up project's CI: real tools' output, generated history.\n");
  const data = flags.data ?? join(folder, 'data');
  await run([manifest], { ...flags, checkout, isExample: true, data });
  if (!flags.json) tell(`\nTo see it in a browser: ${suggester({ data })('serve')}`);
}
