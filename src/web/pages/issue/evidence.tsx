import { ArrowUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { QUOTED_LINE_CHARS, type Quote, withoutTag } from '../../../logs/line.ts';
import { useApi } from '../../api/client.ts';
import type { Finding, Line } from '../../api/types.ts';
import { jobApi, logLink } from '../../lib/url.ts';
import { Card } from '../../ui/page.tsx';

const CONTEXT_LINES = 2;
/** Quotes further apart are shown without the lines between them. */
const MAX_SPAN = 14;

function JobEvidence({ repo, job, quotes }: { repo: string; job: string; quotes: Quote[] }): ReactNode {
  const numbers = quotes.map(({ n }) => n);
  const [first, last] = [Math.min(...numbers), Math.max(...numbers)];
  const range = { from: Math.max(1, first - CONTEXT_LINES), to: last + CONTEXT_LINES, chars: QUOTED_LINE_CHARS };
  const { data: around } = useApi<Line[]>(jobApi({ repo, id: job }, 'log', range), {
    enabled: first > 0 && last - first <= MAX_SPAN,
    staleTime: Number.POSITIVE_INFINITY,
  });
  const step = around?.find(({ n }) => n === first)?.step;
  return (
    <div className="excerpt">
      <div className="excerpt-head">
        <span className="one-line">
          Job {job}
          {step && ` · ${step}`}
        </span>
        <Link href={logLink(repo, job, numbers[0])}>
          Open the log
          <ArrowUpRight />
        </Link>
      </div>
      {(around?.length ? around : quotes)
        .filter(({ text }) => withoutTag(text).trim())
        .map(({ n, text }) => (
          <Link
            key={`${n} ${text}`}
            href={logLink(repo, job, n)}
            className={`quote ${numbers.includes(n) ? 'marked' : ''}`}
          >
            <span>{n || 'test'}</span> <code>{withoutTag(text)}</code>
          </Link>
        ))}
    </div>
  );
}

export function Evidence({ repo, evidence }: { repo: string; evidence: Finding['evidence'] }): ReactNode {
  if (evidence.length === 0) return null;
  return (
    <Card title="Evidence">
      {[...new Set(evidence.map(({ job }) => job))].map((job) => (
        <JobEvidence key={job} repo={repo} job={job} quotes={evidence.filter((quote) => quote.job === job)} />
      ))}
    </Card>
  );
}
