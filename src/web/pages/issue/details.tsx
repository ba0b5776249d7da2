import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { Issue, IssueDetail } from '../../api/types.ts';
import { count, duration, shortCommit } from '../../lib/format.ts';
import { withParams } from '../../lib/url.ts';
import { Ago } from '../../ui/badges.tsx';

const CHIPS = 6;
const CLOSED_BY = {
  person: 'Resolved',
  passed: 'Its pull request passed',
  closed: 'Its pull request closed',
  quiet: 'Long quiet',
};

/** Each leads to the issues that hit the same job or branch. */
function Chips({
  title,
  repo,
  filter,
  names,
}: {
  title: string;
  repo: string;
  filter: string;
  names: string[];
}): ReactNode {
  const [isWhole, setWhole] = useState(false);
  if (names.length === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      <div className="chips">
        {names.slice(0, isWhole ? undefined : CHIPS).map((name) => (
          <Link key={name} className="one-line" href={withParams('/', { repo, [filter]: name })}>
            {name}
          </Link>
        ))}
        {!isWhole && names.length > CHIPS && (
          <button type="button" onClick={() => setWhole(true)}>
            {count(names.length - CHIPS)} more
          </button>
        )}
      </div>
    </section>
  );
}

interface DetailsProps {
  issue: Issue;
  secondsLost: number | undefined;
  related: IssueDetail['related'];
}

export function Details({ issue, secondsLost, related }: DetailsProps): ReactNode {
  const { repo, closedBy, fixCommit, inStream } = issue;
  const facts: Record<string, ReactNode> = {
    State: closedBy ? CLOSED_BY[closedBy] : 'Open',
    'Fixed in': closedBy && fixCommit && <code>{shortCommit(fixCommit)}</code>,
    [inStream ? 'Stream' : 'Repository']: (
      <Link className="plain" href={withParams('/', { repo })}>
        {repo}
      </Link>
    ),
    'Pull request': issue.pullRequest,
    [inStream ? 'Hours seen' : 'Jobs hit']: count(issue.jobs),
    'CI time lost': secondsLost && duration(secondsLost),
    'First seen': <Ago time={issue.firstSeen} />,
    'Last seen': <Ago time={issue.lastSeen} />,
  };
  return (
    <aside className="details" aria-label="Details">
      <dl>
        {Object.entries(facts).map(([name, value]) =>
          value ? (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ) : null,
        )}
      </dl>
      <Chips title={inStream ? 'Sources' : 'Jobs'} repo={repo} filter="job" names={issue.jobNames} />
      <Chips title="Branches" repo={repo} filter="branch" names={issue.branches} />
      {related.length > 0 && (
        <section>
          <h2>The same outage</h2>
          <div className="chips">
            {related.map((other) => (
              <Link key={other.id} className="one-line" href={`/issues/${other.id}`} title={other.title}>
                #{other.id} in {other.repo}
              </Link>
            ))}
          </div>
        </section>
      )}
    </aside>
  );
}
