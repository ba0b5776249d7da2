import { Box, GitBranch, GitCommitHorizontal, GitPullRequest, Radio, Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { IssueList } from '../../api/types.ts';
import { count, duration, plural, shortCommit, someOf, sumOf } from '../../lib/format.ts';
import { Ago, Badge, BlameBadge, StateBadge } from '../../ui/badges.tsx';
import { Trend } from '../../ui/bars.tsx';

type Row = IssueList['issues'][number];

const isFresh = ({ state, isNew, regressed }: Row): boolean => state === 'open' && (isNew || regressed);

function Lead({ issue: { cause, suspect } }: { issue: Row }): ReactNode {
  if (cause)
    return (
      <p className="issue-lead">
        <Sparkles />
        <span className="one-line">{cause}</span>
      </p>
    );
  return (
    suspect && (
      <p className="issue-lead">
        <GitCommitHorizontal />
        <span className="one-line">
          Suspect <code>{shortCommit(suspect.commit)}</code> {suspect.subject}
        </span>
      </p>
    )
  );
}

function Place({ issue: { id, repo, jobNames, branches, pullRequest, inStream } }: { issue: Row }): ReactNode {
  return (
    <p className="facts">
      <span>#{id}</span>
      <span className="one-line">{repo}</span>
      <span className="one-line" title={inStream ? 'Sources' : 'Jobs'}>
        <Box />
        {someOf(jobNames, 3)}
      </span>
      {branches.length > 0 && (
        <span className="one-line" title="Branches">
          <GitBranch />
          {someOf(branches, 1)}
        </span>
      )}
      {pullRequest && (
        <span title="Pull request">
          <GitPullRequest />
          {pullRequest}
        </span>
      )}
    </p>
  );
}

function IssueRow({ issue, isGrouped }: { issue: Row; isGrouped: boolean }): ReactNode {
  const { id, title, blame, trend, jobs, secondsLost, lastSeen, inStream } = issue;
  const unit = inStream ? 'hour' : 'job';
  return (
    <li className={`issue-row ${isFresh(issue) ? 'fresh' : ''}`}>
      <div className="issue-main">
        <div className="issue-head">
          <Link href={`/issues/${id}`} className="issue-title one-line" title={title}>
            {title}
          </Link>
          <StateBadge issue={{ ...issue, isNew: issue.isNew && !isGrouped }} />
        </div>
        <Lead issue={issue} />
        <Place issue={issue} />
      </div>
      <div>
        {inStream ? (
          <Badge tone="grey" title="In a stream of events">
            <Radio />
            events
          </Badge>
        ) : (
          <BlameBadge blame={blame} />
        )}
      </div>
      <Trend
        values={trend}
        least={4}
        label={`${plural(sumOf(trend, Number), unit)} in the last ${trend.length} days`}
      />
      <div className="number strong">
        {count(jobs)}
        <span className={inStream ? 'small muted' : 'unit'}> {jobs === 1 ? unit : `${unit}s`}</span>
      </div>
      <div className={`number ${secondsLost > 0 ? '' : 'wide'}`}>
        {secondsLost > 0 ? duration(secondsLost) : '–'}
        <span className="unit"> lost</span>
      </div>
      <div className="number muted wide">
        <Ago time={lastSeen} />
      </div>
    </li>
  );
}

export function IssueRows({ issues, isGrouped }: { issues: Row[]; isGrouped: boolean }): ReactNode {
  const groups: [string, Row[]][] =
    isGrouped && issues.some(isFresh)
      ? [
          ['New and regressed', issues.filter(isFresh)],
          ['Earlier, by CI time lost', issues.filter((issue) => !isFresh(issue))],
        ]
      : [['Issue', issues]];
  return groups.map(
    ([name, rows], at) =>
      rows.length > 0 && (
        <section key={name}>
          <div className="issue-row heading">
            <h2>{name}</h2>
            {at === 0 &&
              ['Blame', '14 days', 'Jobs', 'Time lost', 'Last seen'].map((column, place) => (
                <span key={column} className={place > 1 ? 'number wide' : 'wide'} aria-hidden="true">
                  {column}
                </span>
              ))}
          </div>
          <ul>
            {rows.map((issue) => (
              <IssueRow key={issue.id} issue={issue} isGrouped={isGrouped} />
            ))}
          </ul>
        </section>
      ),
  );
}
