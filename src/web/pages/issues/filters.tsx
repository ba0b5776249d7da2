import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useSetup } from '../../api/client.ts';
import { hereWith, setParams, useParams } from '../../lib/url.ts';
import { BLAMES } from '../../ui/badges.tsx';
import { RepoSelect, SearchBox, Select, Tabs } from '../../ui/fields.tsx';

const ANY_BLAME: [string, string][] = [
  ['', 'Any blame'],
  ...Object.keys(BLAMES).map((blame): [string, string] => [blame, `Blame: ${blame}`]),
];
const ORDERS: [string, string][] = [
  ['', 'New first'],
  ['lost', 'Most time lost'],
  ['latest', 'Last seen'],
];

export function Filters(): ReactNode {
  const params = useParams();
  const setup = useSetup();
  const isByMeaning = params.by === 'meaning';
  const field = (name: string): { value: string | undefined; onChange(value: string): void } => ({
    value: params[name],
    onChange: (value) => setParams({ [name]: value, page: null }, { replace: name === 'q' }),
  });
  const ways = [
    { name: 'Words', href: hereWith({ by: null, page: null }), isCurrent: !isByMeaning },
    { name: 'Meaning', href: hereWith({ by: 'meaning', page: null }), isCurrent: isByMeaning },
  ];
  return (
    <search className="filters">
      <SearchBox label={isByMeaning ? 'Describe a failure' : 'Search issues'} {...field('q')} />
      <Tabs label="Search by" className="segments" tabs={ways} />
      {['job', 'branch'].map(
        (name) =>
          params[name] && (
            <Link key={name} className="button filter" href={hereWith({ [name]: null, page: null })}>
              <span className="unseen">Remove the filter </span>
              <span className="one-line">
                {name}: {params[name]}
              </span>
              <X />
            </Link>
          ),
      )}
      <div className="tools">
        <RepoSelect known={setup?.repos} {...field('repo')} />
        <Select label="Blame" options={ANY_BLAME} {...field('blame')} />
        {!(isByMeaning && params.q) && <Select label="Order" options={ORDERS} {...field('sort')} />}
      </div>
    </search>
  );
}
