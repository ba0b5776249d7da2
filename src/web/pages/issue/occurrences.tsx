import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Issue, Verdict } from '../../api/types.ts';
import { capital, count } from '../../lib/format.ts';
import { logLink } from '../../lib/url.ts';
import { Ago, BlameBadge } from '../../ui/badges.tsx';
import { Card } from '../../ui/page.tsx';

function Occurrence({ of, inStream }: { of: Verdict; inStream: boolean }): ReactNode {
  const { repo, id, job, branch, time, verdict, sameAs, why, settledBy, blame, proof, note } = of;
  return (
    <li>
      <div className="spread">
        <Link href={logLink(repo, id)} className="one-line plain">
          <b>{job}</b>
          {branch && ` on ${branch}`} <span className="muted">· {id}</span>
        </Link>
        <span className="tools number muted">
          {!inStream && <BlameBadge blame={blame} isAlone />}
          <Ago time={time} />
        </span>
      </div>
      <p className="small muted">
        {capital(verdict)}
        {sameAs && (
          <>
            {' of '}
            <Link href={logLink(repo, sameAs)}>{sameAs}</Link>
          </>
        )}
        {why && `: ${why}`} (settled by {settledBy}).{[proof, note].map((remark) => remark && ` ${capital(remark)}.`)}
      </p>
    </li>
  );
}

export function Occurrences({
  issue: { jobs: total, inStream },
  verdicts,
  onMore,
}: {
  issue: Issue;
  verdicts: Verdict[];
  onMore(): void;
}): ReactNode {
  const hasMore = verdicts.length < total;
  return (
    <Card title="Occurrences" note={hasMore ? `The latest ${verdicts.length} of ${count(total)}` : count(total)}>
      <ul className="rows">
        {verdicts.toReversed().map((verdict) => (
          <Occurrence key={verdict.id} of={verdict} inStream={inStream} />
        ))}
      </ul>
      {hasMore && (
        <button type="button" className="more" onClick={onMore}>
          Show more
        </button>
      )}
    </Card>
  );
}
