import { ChevronDown, ChevronUp } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { useApi } from '../../api/client.ts';
import type { Matches, Outline } from '../../api/types.ts';
import { count } from '../../lib/format.ts';
import { useKeys } from '../../lib/keys.ts';
import { jobApi, setParams } from '../../lib/url.ts';
import { SearchBox } from '../../ui/fields.tsx';

interface SearchProps {
  job: Outline['job'];
  search: string;
  picked: number | undefined;
  onPick(n: number): void;
}

export function LogSearch({ job, search, picked = 0, onPick }: SearchProps): ReactNode {
  const { data, error } = useApi<Matches>(jobApi(job, 'search', { q: search }), {
    enabled: search !== '',
    staleTime: Number.POSITIVE_INFINITY,
  });
  const lines = data?.lines ?? [];
  const step = (isBackwards: boolean): void => {
    const next = isBackwards
      ? (lines.findLast((n) => n < picked) ?? lines.at(-1))
      : (lines.find((n) => n > picked) ?? lines[0]);
    if (next) onPick(next);
  };
  // A link that names both a search and a line stays at that line.
  const shownFor = useRef(picked ? search : '');
  useEffect(() => {
    if (shownFor.current === search || (search && !data)) return;
    shownFor.current = search;
    if (lines[0]) onPick(lines[0]);
  });
  useKeys({ n: () => step(false), p: () => step(true) });
  const total = `${count(lines.length)}${data?.hasMore ? '+' : ''}`;
  const place = lines.includes(picked) ? `${count(lines.indexOf(picked) + 1)} of ${total}` : `${total} found`;
  return (
    <search className="tools log-search">
      <SearchBox
        label="Search the log"
        value={search}
        onChange={(q) => setParams({ q }, { replace: true })}
        onEnter={step}
      />
      <span className="number muted small" role="status">
        {search && (error?.message ?? (data ? place : 'Searching…'))}
      </span>
      {lines.length > 0 && (
        <>
          <button type="button" className="icon" aria-label="Previous match" onClick={() => step(true)}>
            <ChevronUp />
          </button>
          <button type="button" className="icon" aria-label="Next match" onClick={() => step(false)}>
            <ChevronDown />
          </button>
        </>
      )}
    </search>
  );
}
