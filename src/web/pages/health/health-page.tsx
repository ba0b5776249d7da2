import { keepPreviousData } from '@tanstack/react-query';
import { Activity } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi, useSetup } from '../../api/client.ts';
import type { Health } from '../../api/types.ts';
import { count, day, duration, percent } from '../../lib/format.ts';
import { hereWith, setParams, useParams, withParams } from '../../lib/url.ts';
import { RepoSelect, Tabs } from '../../ui/fields.tsx';
import { Page, Stat } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Welcome } from '../../ui/welcome.tsx';
import { DailyCharts } from './daily-charts.tsx';
import { FlakyTests, SlowSteps, Workflows } from './tables.tsx';

const PERIODS = ['7', '14', '30', '90'];

function Totals({ health: { total, days } }: { health: Health }): ReactNode {
  const { runs, failures, seconds, timed } = total;
  return (
    <dl className="stats card">
      <Stat name="Jobs" note={`${day(days[0] ?? 0)} to ${day(days.at(-1) ?? 0)}`}>
        {count(runs)}
      </Stat>
      <Stat name="Failure rate" note={`${count(failures)} failed`}>
        {runs > 0 ? percent(failures / runs) : '–'}
      </Stat>
      <Stat name="Mean duration" note="of a job">
        {timed > 0 ? duration(seconds / timed) : '–'}
      </Stat>
      <Stat name="CI time" note="of all jobs">
        {timed > 0 ? duration(seconds) : '–'}
      </Stat>
    </dl>
  );
}

export function HealthPage(): ReactNode {
  const { repo, days = '14' } = useParams();
  const query = useApi<Health>(withParams('/ci-health', { repo, days }), { placeholderData: keepPreviousData });
  const periods = PERIODS.map((each) => ({
    name: `${each} days`,
    href: hereWith({ days: each }),
    isCurrent: each === days,
  }));
  const setup = useSetup();
  const repos = setup?.repos.filter((name) => !setup.streams.includes(name));
  const tools = (
    <>
      <RepoSelect known={repos} value={repo} onChange={(chosen) => setParams({ repo: chosen })} />
      <Tabs label="Period" className="segments" tabs={periods} />
    </>
  );
  const isEmpty = repos?.length === 0;
  return (
    <Page title="CI health" tools={!isEmpty && tools}>
      {isEmpty ? (
        <Welcome />
      ) : (
        <Loaded query={query}>
          {(health) =>
            health.workflowCount === 0 ? (
              <Empty Icon={Activity} title="No CI jobs here">
                {repo && setup?.streams.includes(repo) && <p>{repo} is a stream of events.</p>}
              </Empty>
            ) : (
              <div className={`content stack ${query.isPlaceholderData ? 'stale' : ''}`}>
                <Totals health={health} />
                <DailyCharts health={health} />
                <Workflows health={health} />
                <div className="halves">
                  <FlakyTests tests={health.flakyTests} />
                  <SlowSteps steps={health.slowSteps} />
                </div>
              </div>
            )
          }
        </Loaded>
      )}
    </Page>
  );
}
