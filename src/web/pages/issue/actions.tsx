import { Check, Merge, ScanSearch, Split, Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { IssueDetail } from '../../api/types.ts';
import { FixDialog, MergeDialog, ResolveDialog, SplitDialog } from './dialogs.tsx';

const DIALOGS = { merge: MergeDialog, split: SplitDialog, resolve: ResolveDialog, fix: FixDialog };

interface ActionsProps {
  detail: IssueDetail;
  isInvestigating: boolean;
  isFixing: boolean;
  onInvestigate(): void;
}

export function Actions({ detail, isInvestigating, isFixing, onInvestigate }: ActionsProps): ReactNode {
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const { issue, symptoms } = detail;
  const OpenDialog = open && DIALOGS[open];
  return (
    <>
      <button type="button" className="button quiet" onClick={() => setOpen('merge')}>
        <Merge />
        Merge
      </button>
      <button
        type="button"
        className="button quiet"
        disabled={issue.jobs < 2 && symptoms.length < 2}
        onClick={() => setOpen('split')}
      >
        <Split />
        Split
      </button>
      <button
        type="button"
        className="button"
        disabled={issue.closedBy === 'person'}
        onClick={() => setOpen('resolve')}
      >
        <Check />
        Resolve
      </button>
      <button type="button" className="button" disabled={isInvestigating} onClick={onInvestigate}>
        {isInvestigating ? <i className="spinner" /> : <ScanSearch />}
        Investigate
      </button>
      {!issue.inStream && (
        <button type="button" className="button primary" disabled={isFixing} onClick={() => setOpen('fix')}>
          <Wrench />
          Fix
        </button>
      )}
      {OpenDialog && <OpenDialog detail={detail} onClose={() => setOpen(undefined)} />}
    </>
  );
}
