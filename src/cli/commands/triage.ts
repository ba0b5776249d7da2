import { join } from 'node:path';
import { type TriageReport, triage } from '../../app/triage.ts';
import { safeText } from '../../logs/read/redact.ts';
import { investigatorOptions } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines, reportProblem, showStatus, tell } from '../output.ts';
import { someOf } from '../render/issue.ts';
import { progressBar } from '../render/progress.ts';
import { plural } from '../render/style.ts';
import { renderTriage } from '../render/triage.ts';
import { withStore } from '../session.ts';
import { suggester } from '../suggest.ts';

const NAMED_FILES = 3;

interface TriageFlags extends GlobalFlags {
  checkout?: string;
  repo?: string;
  defaultBranch?: string;
  withoutModels?: boolean;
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

export async function run(sources: string[], flags: TriageFlags): Promise<void> {
  const onProgress = progressBar();
  const options = await investigatorOptions(flags);
  const models = flags.withoutModels ? { data: options.data } : options;
  const report = await withStore(flags, 'triage', (store) =>
    triage(store, { ...flags, sources, models, onProblem: reportProblem, onProgress }),
  );
  showStatus('');
  tellOfFiles(report);
  const { owed } = report;
  if (owed)
    tell(
      `${plural(owed.issues.length, 'issue waits', 'issues wait')} for the next triage (${someOf(owed.issues.map((id) => `#${id}`))}), as ${safeText(owed.why)}`,
    );
  await (flags.json ? printJson(jsonRows(report)) : printLines(renderTriage(report, suggester(flags))));
}

/** The example has a data folder of its own, so that it never mixes with the user's history, and spends nothing. */
export async function runExample(folder: string, flags: GlobalFlags): Promise<void> {
  const { prepareExample } = await import('../../app/example.ts');
  const { manifest, checkout } = await prepareExample(folder);
  tell("Two weeks of a made-up project's CI: real tools' output, generated history.\n");
  await run([manifest], { ...flags, checkout, withoutModels: true, data: flags.data ?? join(folder, 'data') });
}
