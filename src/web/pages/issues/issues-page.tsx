import { keepPreviousData } from '@tanstack/react-query';
import { CircleCheck, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi, useSetup } from '../../api/client.ts';
import type { IssueList } from '../../api/types.ts';
import { count } from '../../lib/format.ts';
import { focusNext, useKeys } from '../../lib/keys.ts';
import { hereWith, useParams, withParams } from '../../lib/url.ts';
import { Tabs } from '../../ui/fields.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded, Loading } from '../../ui/states.tsx';
import { Welcome } from '../../ui/welcome.tsx';
import { Filters } from './filters.tsx';
import { IssueRows } from './issue-rows.tsx';

const REFRESH_MS = 15_000;
const VIEWS = { open: 'Open', request: 'Pull requests', resolved: 'Resolved', all: 'All' } as const;

function Pager({ list: { offset, limit, issues }, total }: { list: IssueList; total: number }): ReactNode {
  const page = offset / limit + 1;
  const link = (to: number, name: string): ReactNode => (
    <Link className="button" href={hereWith({ page: to > 1 ? to : null })} onClick={() => scrollTo(0, 0)}>
      {name}
    </Link>
  );
  if (total <= limit) return null;
  return (
    <nav className="pager" aria-label="Pages">
      <span>
        {count(offset + 1)}–{count(offset + issues.length)} of {count(total)}
      </span>
      {page > 1 && link(page - 1, 'Previous')}
      {offset + limit < total && link(page + 1, 'Next')}
    </nav>
  );
}

function NoIssues({ isFiltered, isOpen }: { isFiltered: boolean; isOpen: boolean }): ReactNode {
  const { q, by } = useParams();
  if (!isFiltered)
    return (
      <Empty Icon={CircleCheck} title={isOpen ? 'Nothing is broken' : 'No issues here'}>
        {isOpen && <p>A failure that is new to the team will show here.</p>}
      </Empty>
    );
  return (
    <Empty Icon={SearchX} title="No issue matches">
      <div className="tools">
        {q && by !== 'meaning' && (
          <Link className="button" href={hereWith({ by: 'meaning' })}>
            Search by meaning
          </Link>
        )}
        <Link className="button" href="/">
          Clear the filters
        </Link>
      </div>
    </Empty>
  );
}

export function IssuesPage(): ReactNode {
  const params = useParams();
  const { view = 'open', sort, q, by, repo, blame, branch, job, page } = params;
  const query = useApi<IssueList>(withParams('/issue-list', { view, sort, q, by, repo, blame, branch, job, page }), {
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.isPartial ? 300 : REFRESH_MS),
  });
  const counts = query.data?.counts;
  const repos = useSetup()?.repos;
  const isEmpty = repos?.length === 0 && !counts?.all;
  const isFiltered = [q, blame, branch, job, page, repo && !repos?.includes(repo)].some(Boolean);
  useKeys({ j: () => focusNext('.issue-title', 1), k: () => focusNext('.issue-title', -1) });
  if (isEmpty)
    return (
      <Page title="Issues">
        <Welcome />
      </Page>
    );
  const tabs = Object.entries(VIEWS).map(([key, name]) => ({
    href: hereWith({ view: key === 'open' ? null : key, page: null }),
    isCurrent: key === view,
    name: (
      <>
        {name} {counts && <span className="tally">{count(counts[key as keyof typeof VIEWS])}</span>}
      </>
    ),
  }));
  const isByMeaning = Boolean(q) && by === 'meaning';
  return (
    <Page title="Issues" tools={<Tabs label="Views" tabs={tabs} />} className="with-tabs">
      <Filters />
      <p className="list-status" role="status">
        {view === 'request' && "Only one pull request has shown each of these, so it is that author's to fix. "}
        {query.data?.isPartial && 'Older issues are still being embedded, so more may appear.'}
      </p>
      <Loaded query={query} rows={10}>
        {(list) => (
          <div className={query.isPlaceholderData ? 'stale' : undefined}>
            {list.issues.length === 0 && list.isPartial ? (
              <Loading />
            ) : list.issues.length === 0 ? (
              <NoIssues isFiltered={isFiltered} isOpen={view === 'open'} />
            ) : (
              <>
                <IssueRows issues={list.issues} isGrouped={!sort && !isByMeaning} />
                <Pager list={list} total={list.counts[view as keyof typeof VIEWS]} />
              </>
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
