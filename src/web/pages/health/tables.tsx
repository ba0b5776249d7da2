import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Health } from '../../api/types.ts';
import { count, duration, percent } from '../../lib/format.ts';
import { logLink } from '../../lib/url.ts';
import { Trend } from '../../ui/bars.tsx';
import { Card } from '../../ui/page.tsx';
import { type Column, Named, Table } from '../../ui/table.tsx';

const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

const WORKFLOW_COLUMNS: Column<Health['workflows'][number]>[] = [
  {
    name: 'Workflow',
    kind: 'grow',
    cell: ({ repo, workflow }) => <Named name={workflow || repo} under={workflow && repo} />,
  },
  { name: 'Jobs', kind: 'number wide', cell: ({ runs }) => count(runs) },
  { name: 'Failed', kind: 'number wide', cell: ({ failures }) => count(failures) },
  { name: 'Failure rate', kind: 'number strong', cell: ({ failures, runs }) => percent(share(failures, runs)) },
  {
    name: 'Rate by day',
    kind: 'wide red',
    cell: ({ daily }) => (
      <Trend
        label="Failure rate by day"
        least={0.05}
        values={daily.map(({ failures, runs }) => share(failures, runs))}
      />
    ),
  },
  {
    name: 'Mean duration',
    kind: 'number strong',
    cell: ({ seconds, timed }) => (timed > 0 ? duration(seconds / timed) : '–'),
  },
  {
    name: 'Duration by day',
    kind: 'wide grey',
    cell: ({ daily }) => (
      <Trend label="Mean duration by day" values={daily.map(({ seconds, timed }) => share(seconds, timed))} />
    ),
  },
];

export function Workflows({ health: { workflows, workflowCount } }: { health: Health }): ReactNode {
  const note =
    workflowCount > workflows.length && `The ${workflows.length} of ${count(workflowCount)} with the most failures`;
  return (
    <Card title="Workflows" note={note}>
      <Table label="Workflows" columns={WORKFLOW_COLUMNS} rows={workflows} />
    </Card>
  );
}

const TEST_COLUMNS: Column<Health['flakyTests'][number]>[] = [
  {
    name: 'Test',
    kind: 'grow',
    cell: ({ repo, name, job, issue }) => (
      <Named
        name={
          <Link className="plain" title={name} href={issue ? `/issues/${issue}` : logLink(repo, job)}>
            {name}
          </Link>
        }
        under={`${repo} · ${issue ? `issue #${issue}` : "passed on the test runner's retry"}`}
      />
    ),
  },
  { name: 'Flakes', kind: 'number strong', cell: ({ flakes }) => count(flakes) },
];

export function FlakyTests({ tests }: { tests: Health['flakyTests'] }): ReactNode {
  return (
    <Card title="Flakiest tests" note="Failed on code that also passed">
      {tests.length > 0 ? (
        <Table label="Flakiest tests" columns={TEST_COLUMNS} rows={tests} />
      ) : (
        <p className="card-body muted">No test has both failed and passed on the same code in this period.</p>
      )}
    </Card>
  );
}

const STEP_COLUMNS: Column<Health['slowSteps'][number]>[] = [
  { name: 'Step', kind: 'grow', cell: ({ repo, job, step }) => <Named name={step} under={`${repo} · ${job}`} /> },
  { name: 'Runs', kind: 'number wide', cell: ({ runs }) => count(runs) },
  { name: 'Mean', kind: 'number strong', cell: ({ meanSeconds }) => duration(meanSeconds) },
  { name: 'Longest', kind: 'number wide', cell: ({ maxSeconds }) => duration(maxSeconds) },
];

export function SlowSteps({ steps }: { steps: Health['slowSteps'] }): ReactNode {
  return (
    <Card title="Slowest steps">
      {steps.length > 0 ? (
        <Table label="Slowest steps" columns={STEP_COLUMNS} rows={steps} />
      ) : (
        <p className="card-body muted">No log of this period has steps with times.</p>
      )}
    </Card>
  );
}
