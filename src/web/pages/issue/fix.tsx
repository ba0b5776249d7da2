import type { ReactNode } from 'react';
import { post, useAction } from '../../api/client.ts';
import type { Activity } from '../../api/types.ts';
import { dollars } from '../../lib/format.ts';
import { Badge } from '../../ui/badges.tsx';
import { Command } from '../../ui/fields.tsx';
import { Card } from '../../ui/page.tsx';
import { Problem } from '../../ui/states.tsx';

const DIFF_LINES = 400;

type Fix = NonNullable<Activity['fix']>;

function Diff({ diff }: { diff: string }): ReactNode {
  const lines = diff
    .trimEnd()
    .split('\n')
    .filter((line) => !/^(?:index |--- (?:a\/|\/dev)|\+\+\+ (?:b\/|\/dev))/.test(line));
  const kindOf = (line: string): string => ({ '+': 'added', '-': 'removed', ' ': '' })[line.charAt(0)] ?? 'muted';
  return (
    <pre className="diff">
      {[...lines.slice(0, DIFF_LINES).entries()].map(([place, line]) => (
        <span key={place} className={kindOf(line)}>
          {line}
        </span>
      ))}
      {lines.length > DIFF_LINES && <span className="muted">… the branch has the rest</span>}
    </pre>
  );
}

function Outcome({ report }: { report: Fix['report'] }): ReactNode {
  if (report?.fixed) return <Badge tone="green">Fixed</Badge>;
  return report?.change ? <Badge tone="amber">Unverified</Badge> : <Badge tone="red">Not fixed</Badge>;
}

export function FixCard({ path, fix: { isRunning, entries, report, error } }: { path: string; fix: Fix }): ReactNode {
  const stop = useAction(() => post(`${path}/fix/stop`));
  const change = report?.change;
  const note = isRunning ? (
    <>
      <Badge tone="accent">
        <i className="spinner" />
        Running
      </Badge>
      <button type="button" className="button" disabled={stop.isPending} onClick={() => stop.mutate()}>
        Stop
      </button>
    </>
  ) : (
    <>
      {report && dollars(report.usd)}
      <Outcome report={report} />
    </>
  );
  return (
    <Card title="Fix" note={note}>
      <div className="card-body">
        <Problem error={stop.error} />
        {change && <p className="headline">{change.subject}</p>}
        <p role="status">
          {isRunning ? 'Working in a sandbox…' : [change?.account, report?.why, error].filter(Boolean).join(' ')}
        </p>
        {change && <Diff diff={change.diff} />}
        {change && <Command text={`git show ${change.branch}`} />}
        {entries.length > 0 && (
          <details open={!report?.fixed} className="journal">
            <summary>What it tried</summary>
            <pre>{entries.join('\n')}</pre>
          </details>
        )}
      </div>
    </Card>
  );
}
