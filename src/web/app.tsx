import type { ReactNode } from 'react';
import { Redirect, Route, Switch, useLocation } from 'wouter';
import { ApiError } from './api/client.ts';
import { CostsPage } from './pages/costs/costs-page.tsx';
import { QuestionsPage } from './pages/decisions/questions-page.tsx';
import { QueuePage } from './pages/decisions/queue-page.tsx';
import { HealthPage } from './pages/health/health-page.tsx';
import { IssuePage } from './pages/issue/issue-page.tsx';
import { IssuesPage } from './pages/issues/issues-page.tsx';
import { LogPage } from './pages/log/log-page.tsx';
import { SqlPage } from './pages/sql/sql-page.tsx';
import { Boundary } from './ui/boundary.tsx';
import { Navigation } from './ui/navigation.tsx';
import { Page } from './ui/page.tsx';
import { Failure } from './ui/states.tsx';

/** src/server/pages.ts lists these paths too. */
export function App(): ReactNode {
  const [path] = useLocation();
  return (
    <>
      <a className="skip" href="#main">
        Skip to the content
      </a>
      <Navigation />
      <Boundary key={path}>
        <Switch>
          <Route path="/" component={IssuesPage} />
          <Route path="/issues/:id">{({ id }) => <IssuePage id={id} />}</Route>
          <Route path="/log" component={LogPage} />
          <Route path="/health" component={HealthPage} />
          <Route path="/costs" component={CostsPage} />
          <Route path="/decisions" component={QueuePage} />
          <Route path="/decisions/questions" component={QuestionsPage} />
          <Route path="/sql" component={SqlPage} />
          <Route path="/issues">
            <Redirect to="/" replace />
          </Route>
          <Page title="Not found">
            <Failure error={new ApiError('There is no page at this address.', 404)} />
          </Page>
        </Switch>
      </Boundary>
    </>
  );
}
