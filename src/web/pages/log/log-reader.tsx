import { ChevronsDownUp, ChevronsUpDown, Crosshair } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { Outline } from '../../api/types.ts';
import { useKeys } from '../../lib/keys.ts';
import { setParams, useParams } from '../../lib/url.ts';
import { Layout, sectionOf } from './layout.ts';
import { PickedLine } from './picked-line.tsx';
import { LogSearch } from './search.tsx';
import { type Target, Viewer } from './viewer.tsx';

/** Keeps which steps are open and which line is picked. At first only the failure's steps are open. */
export function LogReader({ outline }: { outline: Outline }): ReactNode {
  const { job, sections, failureLine } = outline;
  const { line, q: search = '' } = useParams();
  const withinLog = (n: number): number => Math.min(job.lastLine, Math.max(job.firstLine, n));
  const picked = /^\d+$/.test(line ?? '') ? withinLog(Number(line)) : undefined;
  const [target, setTarget] = useState<Target>({ n: picked ?? failureLine ?? job.firstLine });
  const [open, setOpen] = useState(() => {
    const failed = [...sections.keys()].filter((at) => sections[at]?.hasFailure || sections.length === 1);
    return new Set([...failed, ...((picked ?? failureLine) ? [sectionOf(sections, target.n)] : [])]);
  });
  const layout = useMemo(() => new Layout(sections, open), [sections, open]);
  const reveal = (n: number): void => {
    setOpen(new Set([...open, sectionOf(sections, n)]));
    setTarget({ n });
  };
  const [revealed, setRevealed] = useState(picked);
  if (picked !== revealed) {
    setRevealed(picked);
    if (picked) reveal(picked);
  }
  const pick = (n: number): void => {
    setParams({ line: withinLog(n) }, { replace: true });
    reveal(withinLog(n));
  };
  const toFailure = (): void => void (failureLine && reveal(failureLine));
  useKeys({
    j: () => pick(picked ? picked + 1 : target.n),
    k: () => pick(picked ? picked - 1 : target.n),
    f: toFailure,
  });
  const toggle = (section: number): void =>
    setOpen(new Set(open.has(section) ? [...open].filter((other) => other !== section) : [...open, section]));
  const isAllOpen = open.size === sections.length;
  return (
    <>
      <div className="log-tools">
        <LogSearch job={job} search={search} picked={picked} onPick={pick} />
        {failureLine && (
          <button type="button" className="button" aria-label="Go to the failure" onClick={toFailure}>
            <Crosshair />
            <span className="wide">Go to the failure</span>
          </button>
        )}
        <button
          type="button"
          className="button"
          aria-label={isAllOpen ? 'Fold all' : 'Unfold all'}
          onClick={() => setOpen(new Set(isAllOpen ? [] : sections.keys()))}
        >
          {isAllOpen ? <ChevronsDownUp /> : <ChevronsUpDown />}
          <span className="wide">{isAllOpen ? 'Fold all' : 'Unfold all'}</span>
        </button>
      </div>
      <Viewer outline={outline} layout={layout} target={target} picked={picked} search={search} onToggle={toggle} />
      {picked && <PickedLine job={job} n={picked} />}
    </>
  );
}
