import { keepPreviousData } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { post, useAction, useApi } from '../../api/client.ts';
import type { Issue, IssueDetail, IssueList } from '../../api/types.ts';
import { moment, plural } from '../../lib/format.ts';
import { withParams } from '../../lib/url.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { SearchBox, Select } from '../../ui/fields.tsx';
import { Loaded } from '../../ui/states.tsx';

const SPLIT_JOBS = 500;

interface Props {
  detail: IssueDetail;
  onClose(): void;
}

interface ChecklistProps<Id> {
  label: string;
  options: { id: Id; name: string; note: string }[];
  picked: Id[];
  onChange(picked: Id[]): void;
}

function Checklist<Id extends string | number>({ label, options, picked, onChange }: ChecklistProps<Id>): ReactNode {
  return (
    <fieldset className="checklist" aria-label={label}>
      {options.map(({ id, name, note }) => (
        <label key={id}>
          <input
            type="checkbox"
            checked={picked.includes(id)}
            onChange={({ target }) =>
              onChange(target.checked ? [...picked, id] : picked.filter((other) => other !== id))
            }
          />
          <span className="one-line">{name}</span>
          <span className="number muted small">{note}</span>
        </label>
      ))}
      {options.length === 0 && <p className="muted">There is none.</p>}
    </fieldset>
  );
}

export function MergeDialog({ detail: { issue }, onClose }: Props): ReactNode {
  const [q, setQ] = useState('');
  const [others, setOthers] = useState<number[]>([]);
  const list = useApi<IssueList>(withParams('/issue-list', { repo: issue.repo, view: 'all', sort: 'latest', q }), {
    placeholderData: keepPreviousData,
  });
  const merge = useAction(() => post(`/issues/${issue.id}/merge`, { others }));
  const verb = others.length > 0 ? `Merge ${plural(others.length, 'issue')}` : 'Merge';
  return (
    <Dialog title={`Merge into #${issue.id}`} verb={verb} action={merge} isReady={others.length > 0} onClose={onClose}>
      <p>Pick the issues that have the same cause. Their jobs come here, later ones too.</p>
      <SearchBox label="Search this repository's issues" value={q} onChange={setQ} />
      <Loaded query={list} rows={3}>
        {({ issues }) => (
          <Checklist
            label="Issues"
            options={issues
              .filter(({ id }) => id !== issue.id)
              .map(({ id, title, jobs }) => ({ id, name: `#${id} ${title}`, note: plural(jobs, 'job') }))}
            picked={others}
            onChange={setOthers}
          />
        )}
      </Loaded>
    </Dialog>
  );
}

export function SplitDialog({ detail: { issue, symptoms }, onClose }: Props): ReactNode {
  const [kind, setKind] = useState(symptoms.length > 1 ? 'symptoms' : 'jobs');
  const [picked, setPicked] = useState<string[]>([]);
  const whole = useApi<IssueDetail>(`/issues/${issue.id}?latest=${SPLIT_JOBS}`);
  const split = useAction(() => post<Issue[]>(`/issues/${issue.id}/split`, { [kind]: picked }));
  const optionsIn = ({ verdicts }: IssueDetail): ChecklistProps<string>['options'] =>
    kind === 'jobs'
      ? verdicts.toReversed().map(({ id, job, branch, time }) => ({
          id,
          name: `${job}${branch && ` on ${branch}`} · ${id}`,
          note: moment(time),
        }))
      : symptoms.map(({ fingerprint, title, jobs }) => ({ id: fingerprint, name: title, note: plural(jobs, 'job') }));
  return (
    <Dialog
      title={`Split #${issue.id}`}
      verb="Move to a new issue"
      action={split}
      isReady={picked.length > 0}
      onDone={([created]) => navigate(`/issues/${created?.id}`)}
      onClose={onClose}
    >
      <p>Pick what has another cause.</p>
      {symptoms.length > 1 && (
        <Select
          label="Split by"
          value={kind}
          options={[
            ['symptoms', 'By symptom'],
            ['jobs', 'By job'],
          ]}
          onChange={(chosen) => {
            setKind(chosen);
            setPicked([]);
          }}
        />
      )}
      <Loaded query={whole} rows={3}>
        {(detail) => <Checklist label={kind} options={optionsIn(detail)} picked={picked} onChange={setPicked} />}
      </Loaded>
    </Dialog>
  );
}

export function ResolveDialog({ detail: { issue }, onClose }: Props): ReactNode {
  const [commit, setCommit] = useState('');
  const resolve = useAction(() => post(withParams(`/issues/${issue.id}/resolve`, { commit: commit.trim() })));
  return (
    <Dialog title={`Resolve #${issue.id}`} verb="Resolve" action={resolve} onClose={onClose}>
      <p>If it comes back{!issue.inStream && ' on code that holds the fix'}, it opens again as a regression.</p>
      {!issue.inStream && (
        <label className="field">
          The commit that fixed it, if you know
          <input value={commit} spellCheck={false} onChange={({ target }) => setCommit(target.value)} />
        </label>
      )}
    </Dialog>
  );
}

export function FixDialog({ detail: { issue }, onClose }: Props): ReactNode {
  const fix = useAction(() => post(`/issues/${issue.id}/fix`));
  return (
    <Dialog title={`Fix #${issue.id}`} verb="Start the fix" action={fix} onClose={onClose}>
      <p>
        Culprit reproduces the failure in a sandbox on the server, by running the project's own commands. It then looks
        for a change that ends it, and proves that by running them again. Any models that are named may spend up to the
        cap for a fix.
      </p>
      <p>The result is a new branch in the server's checkout. Nothing is pushed.</p>
    </Dialog>
  );
}
