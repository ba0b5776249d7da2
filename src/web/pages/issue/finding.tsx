import { ArrowRight, GitCommitHorizontal, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding, Issue } from '../../api/types.ts';
import { capital, dollars, moment, percent, rate, shortCommit } from '../../lib/format.ts';
import { Badge } from '../../ui/badges.tsx';
import { CopyButton } from '../../ui/fields.tsx';
import { Card, Stat } from '../../ui/page.tsx';

const LONG_HEADLINE = 160;

/** Code's cause begins with the issue's title and goes on to the suspect, both of which the page shows already. */
function headlineOf({ title, inStream }: Issue, { standing, cause, suspects, differences }: Finding): string {
  if (standing === 'verified') return cause;
  if (suspects.length > 0)
    return `${suspects.length > 1 ? 'One of these commits' : 'This commit'} most likely broke it`;
  const stated = title.replace(/[.:]$/, '');
  const rest = cause.startsWith(stated) ? cause.slice(stated.length).replace(/^\.\s*/, '') : cause;
  if (inStream) return rest.split(' What differs: ')[0] || cause;
  if (differences[0] && rest.includes(differences[0].text)) return `The failing jobs differ in ${differences[0].fact}.`;
  return rest || 'The history of these jobs points to no cause yet.';
}

function Standing({
  finding: { standing, by, usd },
  isFresh,
  inStream,
}: {
  finding: Finding;
  isFresh: boolean;
  inStream: boolean;
}): ReactNode {
  const history = inStream ? "from the stream's past" : 'from the jobs and git history';
  if (standing === 'code') return <span role="status">By code, {isFresh ? 'worked out again just now' : history}</span>;
  return (
    <>
      {by} · {dollars(usd)}
      <Badge tone={standing === 'verified' ? 'green' : 'amber'}>
        {standing === 'verified' && <ShieldCheck />}
        {capital(standing)}
      </Badge>
    </>
  );
}

function Change({ from, to }: { from: ReactNode; to: ReactNode }): ReactNode {
  return (
    <>
      {from}
      <ArrowRight aria-label="to" role="img" />
      {to}
    </>
  );
}

function Onset({ finding: { onset, lastGood, firstBad } }: { finding: Finding }): ReactNode {
  if (!onset && !(lastGood && firstBad)) return null;
  return (
    <dl className="stats inset">
      {onset && <Stat name="Onset">{moment(onset.time)}</Stat>}
      {onset?.perHour && (
        <Stat name="Events an hour">
          <Change from={rate(onset.perHour.before)} to={<span className="bad">{rate(onset.perHour.after)}</span>} />
        </Stat>
      )}
      {onset && !onset.perHour && (
        <Stat name="Failure rate">
          <Change
            from={percent(onset.allCauses.rateBefore)}
            to={<span className="bad">{percent(onset.allCauses.rateAfter)}</span>}
          />
        </Stat>
      )}
      {lastGood && firstBad && (
        <Stat name="Last good, first bad">
          <Change from={<code>{shortCommit(lastGood)}</code>} to={<code>{shortCommit(firstBad)}</code>} />
        </Stat>
      )}
    </dl>
  );
}

interface FindingProps {
  issue: Issue;
  finding: Finding | undefined;
  /** A try that comes to nothing is not kept, so only its reply says what went wrong. */
  latestTry: Finding | undefined;
}

export function FindingCard({ issue, finding, latestTry }: FindingProps): ReactNode {
  if (!finding)
    return (
      <Card title="Finding">
        <p className="card-body muted">This issue has only just been opened. Its finding is on the way.</p>
      </Card>
    );
  const { suspects, fix, unverified, differences, notes } = finding;
  const headline = headlineOf(issue, finding);
  const remarks = Object.entries({
    'Suggested fix': fix,
    'What differs': differences.map(({ text }) => text).join('\n'),
    'Unverified claim': unverified?.cause,
    'Fell short': (latestTry ?? finding).faults.join('\n'),
    Notes: notes.filter((note) => note !== headline).join('\n'),
  }).filter(([, text]) => text);
  return (
    <Card
      title="Finding"
      note={<Standing finding={finding} isFresh={latestTry !== undefined} inStream={issue.inStream} />}
      className="finding"
    >
      <div className="card-body">
        <p className={`headline ${headline.length > LONG_HEADLINE ? 'long' : ''}`}>{headline}</p>
        {suspects.map(({ commit, subject, why }) => (
          <div key={commit} className="suspect">
            <GitCommitHorizontal />
            <div>
              <p>
                <span className="unseen">Suspect commit </span>
                <code>{shortCommit(commit)}</code> <b>{subject}</b>
              </p>
              <p>{capital(why)}</p>
            </div>
            <CopyButton text={commit} label="Copy the commit's hash" />
          </div>
        ))}
        {remarks.length > 0 && (
          <dl className="remarks">
            {remarks.map(([name, text]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{text}</dd>
              </div>
            ))}
          </dl>
        )}
      </div>
      <Onset finding={finding} />
    </Card>
  );
}
