import { CircleHelp, Dices, Flame, GitCommitHorizontal, type LucideIcon, ServerCrash } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Blame, Issue } from '../api/types.ts';
import { ago, moment } from '../lib/format.ts';

export type Tone = 'red' | 'amber' | 'green' | 'blue' | 'accent' | 'grey';

export function Badge({ tone, title, children }: { tone: Tone; title?: string; children: ReactNode }): ReactNode {
  return (
    <span className={`badge ${tone}`} title={title}>
      {children}
    </span>
  );
}

export const BLAMES: Record<Blame, { tone: Tone; Icon: LucideIcon; meaning: string }> = {
  change: { tone: 'red', Icon: GitCommitHorizontal, meaning: 'The change under test broke it' },
  main: { tone: 'red', Icon: Flame, meaning: 'Already broken on the default branch' },
  flaky: { tone: 'amber', Icon: Dices, meaning: 'The same code also passed' },
  infra: { tone: 'blue', Icon: ServerCrash, meaning: 'The runner or an outside service failed' },
  unknown: { tone: 'grey', Icon: CircleHelp, meaning: 'Nothing yet proves whose it is' },
};

/** With no column's heading over it, `main` alone would read as a branch. */
export function BlameBadge({ blame, isAlone = false }: { blame: Blame; isAlone?: boolean }): ReactNode {
  const { tone, Icon, meaning } = BLAMES[blame];
  return (
    <Badge tone={tone} title={meaning}>
      <Icon />
      <span className={isAlone ? undefined : 'unseen'}>Blame: </span>
      {blame}
    </Badge>
  );
}

/** Nothing, for an issue that is simply open. */
export function StateBadge({ issue }: { issue: Issue & { isNew?: boolean } }): ReactNode {
  if (issue.state === 'resolved') return <Badge tone="green">Resolved</Badge>;
  if (issue.regressed) return <Badge tone="amber">Regressed</Badge>;
  return issue.isNew && <Badge tone="accent">New</Badge>;
}

export function Ago({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time} title={moment(time)}>
      {ago(time)}
    </time>
  );
}
