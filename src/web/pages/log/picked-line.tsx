import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { withoutTag } from '../../../logs/line.ts';
import { useApi } from '../../api/client.ts';
import type { Line, Outline } from '../../api/types.ts';
import { count } from '../../lib/format.ts';
import { useSettled } from '../../lib/settled.ts';
import { jobApi, logLink, setParams } from '../../lib/url.ts';
import { CopyButton } from '../../ui/fields.tsx';
import { Scroller } from '../../ui/table.tsx';

/** A browser is slow to wrap more. `culprit log` prints any length. */
const MAX_CHARS = 50_000;

/** Rows don't wrap, so the line that a link names is also shown whole. */
export function PickedLine({ job, n }: { job: Outline['job']; n: number }): ReactNode {
  const { data: [line] = [] } = useApi<Line[]>(jobApi(job, 'log', { from: n, to: n, chars: MAX_CHARS }), {
    enabled: useSettled(n, 80) === n,
    staleTime: Number.POSITIVE_INFINITY,
  });
  return (
    <div className="picked-line">
      <div className="spread">
        <span className="small muted">
          <b>Line {count(n)}</b>
          {line && line.time !== job.time && ` · ${line.time.slice(11, 23)} UTC`}
        </span>
        <span className="tools">
          <CopyButton text={location.origin + logLink(job.repo, job.id, n)} label="Copy the link to this line" />
          <button
            type="button"
            className="icon"
            aria-label="Close the line"
            onClick={() => setParams({ line: null }, { replace: true })}
          >
            <X />
          </button>
        </span>
      </div>
      <Scroller label="The whole line">
        <pre>{line && withoutTag(line.text)}</pre>
      </Scroller>
    </div>
  );
}
