import {
  type FlakyTest,
  lastDay,
  retriedTests,
  type SlowStep,
  slowestSteps,
  type Tally,
  type WorkflowDay,
  workflowDays,
} from '../store/clickhouse/health.ts';
import { flakyTests } from '../store/postgres/reports.ts';
import type { Store } from '../store/store.ts';
import { DAY_MS, groupBy } from '../triage/history.ts';

const LISTED_WORKFLOWS = 20;
const LISTED = 10;

interface Series extends Tally {
  /** One for each of the period's days. */
  daily: Tally[];
}

export interface Health {
  days: string[];
  total: Series;
  /** Those with the most failures. */
  workflows: (Series & { repo: string; workflow: string })[];
  workflowCount: number;
  flakyTests: FlakyTest[];
  slowSteps: SlowStep[];
}

const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

function tallyOf(rows: Tally[] = []): Tally {
  const sum = (field: keyof Tally): number => rows.reduce((total, row) => total + row[field], 0);
  return { runs: sum('runs'), failures: sum('failures'), seconds: sum('seconds'), timed: sum('timed') };
}

function seriesOf(rows: WorkflowDay[], days: string[]): Series {
  const byDay = groupBy(rows, ({ day }) => day);
  return { ...tallyOf(rows), daily: days.map((day) => tallyOf(byDay.get(day))) };
}

/** The period ends with the latest job, so a pause in CI doesn't empty it. */
export async function healthOf(
  store: Store,
  { repo = '', days: length }: { repo?: string | undefined; days: number },
): Promise<Health> {
  const { clickhouse } = store;
  const to = (await lastDay(clickhouse, repo)) ?? dayOf(Date.now());
  const days = Array.from({ length }, (_, at) => dayOf(Math.max(0, Date.parse(to) - (length - 1 - at) * DAY_MS)));
  const scope = { repo, from: days[0] as string, to };
  const [rows, slowSteps, retried, flaky] = await Promise.all([
    workflowDays(clickhouse, scope),
    slowestSteps(clickhouse, scope, LISTED),
    retriedTests(clickhouse, scope, LISTED),
    store.postgres().then((sql) => flakyTests(sql, scope, LISTED)),
  ]);
  const workflows = [...groupBy(rows, (row) => `${row.repo}\n${row.workflow}`).values()]
    .map((own) => ({ own, ...(own[0] as WorkflowDay), ...tallyOf(own) }))
    .sort((a, b) => b.failures - a.failures || b.runs - a.runs || a.repo.localeCompare(b.repo));
  return {
    days,
    total: seriesOf(rows, days),
    workflows: workflows
      .slice(0, LISTED_WORKFLOWS)
      .map(({ own, repo, workflow }) => ({ repo, workflow, ...seriesOf(own, days) })),
    workflowCount: workflows.length,
    flakyTests: [...flaky, ...retried].sort((a, b) => b.flakes - a.flakes).slice(0, LISTED),
    slowSteps,
  };
}
