import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { Tabs } from '../../ui/fields.tsx';
import { Page } from '../../ui/page.tsx';

const TABS = [
  { href: '/decisions', name: 'Waiting for a person' },
  { href: '/decisions/questions', name: 'Calibration' },
];

export function DecisionsFrame({ children }: { children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const tabs = TABS.map((tab) => ({ ...tab, isCurrent: tab.href === path }));
  return (
    <Page title="Decisions" className="with-tabs" tools={<Tabs label="Views" tabs={tabs} />}>
      {children}
    </Page>
  );
}
