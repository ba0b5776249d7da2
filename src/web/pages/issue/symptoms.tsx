import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { IssueDetail } from '../../api/types.ts';
import { count, plural } from '../../lib/format.ts';
import { logLink } from '../../lib/url.ts';
import { Card } from '../../ui/page.tsx';

const LISTED = 10;

export function Symptoms({ repo, symptoms }: { repo: string; symptoms: IssueDetail['symptoms'] }): ReactNode {
  const note = symptoms.length > LISTED ? `${LISTED} of ${count(symptoms.length)}` : count(symptoms.length);
  return (
    <Card title="Symptoms" note={note}>
      <ul className="rows">
        {symptoms.slice(0, LISTED).map(({ fingerprint, title, jobs, job, lines }) => (
          <li key={fingerprint} className="spread">
            <Link href={logLink(repo, job, lines[0]?.n)} className="one-line plain" title={title}>
              {title}
            </Link>
            <span className="number muted">{plural(jobs, 'job')}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
