import { NO_SOURCE } from '../../logs/events/event.ts';
import type { Issue } from '../../store/postgres/issues.ts';
import type { Blame } from '../../store/postgres/verdicts.ts';
import { truncate, WIDTH } from './layout.ts';
import { bold, dim, magenta, plural, red, someOf, yellow } from './style.ts';

const BLAME: Record<Blame, string> = {
  change: red('blame: change'),
  main: red('blame: main'),
  flaky: yellow('blame: flaky'),
  infra: magenta('blame: infra'),
  unknown: 'blame: unknown',
};
const BARS = '▁▂▃▄▅▆▇█';

function sparkline(trend: number[]): string {
  const most = Math.max(...trend);
  return trend.map((jobs) => (jobs === 0 ? '·' : BARS[Math.ceil((jobs / most) * BARS.length) - 1])).join('');
}

export function stateOf({ state, closedBy, regressed }: Issue): string {
  if (state === 'open') return regressed ? 'regressed' : 'open';
  return {
    person: 'resolved',
    passed: 'resolved: its pull request passed',
    closed: 'resolved: its pull request closed',
    quiet: 'resolved: long quiet',
  }[closedBy ?? 'person'];
}

/** Blame, count and trend, then as much as fits of where it shows. */
export function vitals(issue: Issue, indent: string, withRepo: boolean): string {
  if (issue.inStream) {
    const where = [issue.repo, someOf(issue.jobNames.filter((name) => name !== NO_SOURCE))].filter(Boolean).join(' · ');
    const lead = `${indent}in ${plural(issue.jobs, 'hour')}  ${sparkline(issue.trend)}  `;
    return lead + dim(truncate(where, WIDTH - lead.length));
  }
  const jobs = plural(issue.jobs, 'job');
  const where = [withRepo && issue.repo, issue.pullRequest && `PR ${issue.pullRequest}`, someOf(issue.jobNames)]
    .filter(Boolean)
    .join(' · ');
  const used = `${indent}blame: ${issue.blame}  ${jobs}  `.length + issue.trend.length + 2;
  return `${indent}${BLAME[issue.blame]}  ${jobs}  ${sparkline(issue.trend)}  ${dim(truncate(where, WIDTH - used))}`;
}

export function renderIssueList(issues: Issue[]): string[] {
  const withRepo = new Set(issues.map((issue) => issue.repo)).size > 1;
  const digits = issues.reduce((most, issue) => Math.max(most, String(issue.id).length), 0);
  return issues.flatMap((issue) => {
    const lead = `#${issue.id}`.padEnd(digits + 2);
    const state = stateOf(issue) === 'open' ? '' : `[${stateOf(issue).split(':')[0]}] `;
    return [
      bold(lead) + truncate(state + issue.title, WIDTH - lead.length),
      vitals(issue, ' '.repeat(lead.length), withRepo),
    ];
  });
}
