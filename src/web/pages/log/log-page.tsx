import { Clock, FileX, GitBranch, GitCommitHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Redirect } from 'wouter';
import { useApi } from '../../api/client.ts';
import type { Outline } from '../../api/types.ts';
import { capital, duration, moment, plural, shortCommit } from '../../lib/format.ts';
import { hereWith, jobApi, useParams } from '../../lib/url.ts';
import { Badge, BlameBadge, type Tone } from '../../ui/badges.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { LogReader } from './log-reader.tsx';

const LISTED_SYMPTOMS = 3;
const STATUS_TONES: Record<Outline['job']['status'], Tone> = { failed: 'red', passed: 'green', cancelled: 'grey' };
const WHY_NO_LOG: Partial<Record<Outline['job']['log'], string>> = {
  expired: 'It has expired.',
  unreadable: 'It was missing, empty or binary.',
};

function Summary({ outline: { job, verdict, inStream, symptoms: all } }: { outline: Outline }): ReactNode {
  const { name, workflow, status, repo, branch, commit, time, seconds, firstLine, lastLine } = job;
  const symptoms = all.filter(({ title }, at) => all.findIndex((other) => other.title === title) === at);
  return (
    <div className="job">
      <div className="issue-head">
        <h1 className="one-line">{inStream ? `Events of ${repo}` : [workflow, name].filter(Boolean).join(' / ')}</h1>
        {!inStream && <Badge tone={STATUS_TONES[status]}>{capital(status)}</Badge>}
        {verdict && !inStream && <BlameBadge blame={verdict.blame} isAlone />}
        {job.log === 'cut-short' && <Badge tone="amber">Cut short</Badge>}
      </div>
      <p className="facts">
        <span className="one-line">{repo}</span>
        {branch && (
          <span className="one-line">
            <GitBranch />
            {branch}
          </span>
        )}
        {commit && (
          <span>
            <GitCommitHorizontal />
            {shortCommit(commit)}
          </span>
        )}
        <span>
          <Clock />
          {moment(time)}
          {seconds > 0 && ` · ${duration(seconds)}`}
        </span>
        {lastLine > 0 && <span>{plural(lastLine - firstLine + 1, 'line')}</span>}
        {verdict?.proof && <span className="one-line wide">{capital(verdict.proof)}</span>}
      </p>
      {symptoms.length > 0 && (
        <ul className="job-symptoms" aria-label="Symptoms">
          {[...symptoms.slice(0, LISTED_SYMPTOMS).entries()].map(([place, { issue, title, lines }]) => (
            <li key={place}>
              <Link href={hereWith({ line: lines[0]?.n })} replace className="one-line plain">
                {title}
              </Link>
              <Link href={`/issues/${issue}`}>Issue #{issue}</Link>
            </li>
          ))}
          {symptoms.length > LISTED_SYMPTOMS && (
            <li className="muted">
              and {plural(symptoms.length - LISTED_SYMPTOMS, 'more symptom')}, marked in the log
            </li>
          )}
        </ul>
      )}
    </div>
  );
}

export function LogPage(): ReactNode {
  const { repo, job: id = '' } = useParams();
  const query = useApi<Outline>(jobApi({ repo, id }, 'outline'), { enabled: id !== '', staleTime: 60_000 });
  const issues = query.data?.verdict?.issues.slice(0, 1) ?? [];
  const trail = [
    { href: '/', name: 'Issues' },
    ...issues.map((issue) => ({ href: `/issues/${issue}`, name: `#${issue}` })),
  ];
  if (!id) return <Redirect to="/" replace />;
  return (
    <Page title={`Job ${id}`} trail={trail} className="fills">
      <Loaded query={query}>
        {(outline) => (
          <>
            <Summary outline={outline} />
            {outline.sections.length > 0 ? (
              <LogReader key={`${repo} ${id}`} outline={outline} />
            ) : (
              <Empty Icon={FileX} title="This job has no log">
                <p>{WHY_NO_LOG[outline.job.log] ?? 'It was stored without one.'}</p>
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
