import { keepPreviousData } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { Redirect } from 'wouter';
import { post, refreshAll, useAction, useApi } from '../../api/client.ts';
import type { Activity, Finding, IssueDetail, IssueRate } from '../../api/types.ts';
import { BLAMES, BlameBadge, StateBadge } from '../../ui/badges.tsx';
import { Page } from '../../ui/page.tsx';
import { Loaded, Problem } from '../../ui/states.tsx';
import { Actions } from './actions.tsx';
import { Details } from './details.tsx';
import { Evidence } from './evidence.tsx';
import { FindingCard } from './finding.tsx';
import { FixCard } from './fix.tsx';
import { Occurrences } from './occurrences.tsx';
import { RateCard } from './rate.tsx';
import { Symptoms } from './symptoms.tsx';
import { TraceCard } from './trace.tsx';

const FIRST_JOBS = 10;
const LONG_TITLE = 80;
const POLL_MS = { busy: 500, idle: 4000, detail: 30_000 };

const isBusy = (activity: Activity | undefined): boolean => Boolean(activity?.trace || activity?.fix?.isRunning);

/** Work on the issue by anyone, with the page read again once it ends. */
function useActivity(
  path: string,
  { exists, isExpected }: { exists: boolean; isExpected: boolean },
): Activity | undefined {
  const { data } = useApi<Activity>(`${path}/activity`, {
    enabled: exists,
    refetchInterval: ({ state }) => (isExpected || isBusy(state.data) ? POLL_MS.busy : POLL_MS.idle),
  });
  const isAtWork = isBusy(data);
  useEffect(() => (isAtWork ? () => void refreshAll() : undefined), [isAtWork]);
  return data;
}

export function IssuePage({ id }: { id: string }): ReactNode {
  const path = `/issues/${encodeURIComponent(id)}`;
  const [latest, setLatest] = useState(FIRST_JOBS);
  const detail = useApi<IssueDetail>(`${path}?latest=${latest}`, {
    placeholderData: keepPreviousData,
    refetchInterval: POLL_MS.detail,
  });
  const rate = useApi<IssueRate>(`${path}/rate`);
  const investigation = useAction(() => post<Finding>(`${path}/investigate`));
  const activity = useActivity(path, { exists: detail.data !== undefined, isExpected: investigation.isPending });
  const liveTrace = activity?.trace ?? (investigation.isPending ? [] : undefined);
  const { data } = detail;
  // It was merged into another.
  if (data && String(data.issue.id) !== id) return <Redirect to={`/issues/${data.issue.id}`} replace />;
  const tools = data && (
    <Actions
      detail={data}
      isInvestigating={liveTrace !== undefined}
      isFixing={Boolean(activity?.fix?.isRunning)}
      onInvestigate={() => investigation.mutate()}
    />
  );
  return (
    <Page title={`#${id}`} tabTitle={data?.issue.title} trail={[{ href: '/', name: 'Issues' }]} tools={tools}>
      <Loaded query={detail}>
        {({ issue, finding, symptoms, verdicts, trace, related }) => {
          const traceCard = <TraceCard steps={liveTrace ?? trace} isLive={liveTrace !== undefined} />;
          return (
            <div className="content issue">
              <div className="issue-top">
                <h1 className={issue.title.length > LONG_TITLE ? 'long' : undefined}>{issue.title}</h1>
                <p>
                  <StateBadge issue={issue} />
                  {!issue.inStream && <BlameBadge blame={issue.blame} isAlone />}
                  {issue.inStream ? 'In a stream of events' : BLAMES[issue.blame].meaning}
                </p>
              </div>
              <div className="stack">
                <Problem error={investigation.error} />
                <FindingCard issue={issue} finding={finding} latestTry={investigation.data} />
                {activity?.fix && <FixCard path={path} fix={activity.fix} />}
                {liveTrace?.length ? traceCard : null}
                <RateCard query={rate} inStream={issue.inStream} onset={finding?.onset} />
                <Evidence repo={issue.repo} evidence={finding?.evidence ?? []} />
                {liveTrace?.length ? null : traceCard}
                {symptoms.length > 1 && <Symptoms repo={issue.repo} symptoms={symptoms} />}
                <Occurrences issue={issue} verdicts={verdicts} onMore={() => setLatest(latest * 5)} />
              </div>
              <Details issue={issue} secondsLost={finding?.secondsLost} related={related} />
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
