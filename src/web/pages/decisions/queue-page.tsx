import { CircleCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi } from '../../api/client.ts';
import type { Waiting } from '../../api/types.ts';
import { count } from '../../lib/format.ts';
import { useKeys } from '../../lib/keys.ts';
import { Ago } from '../../ui/badges.tsx';
import { Card } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { AnswerForm, type Asking } from './answer-form.tsx';
import { DecisionsFrame } from './frame.tsx';

const REFRESH_MS = 15_000;

/** The same state may come to wait again, at a later time. */
const keyOf = ({ id, time }: Asking): string => `${id} ${time}`;
const intoView = (element: HTMLElement | null): void => {
  const list = element?.closest('ul');
  if (element && list) list.scrollTop = element.offsetTop - list.clientHeight / 2;
};

function Queue({ queue, onRunningLow }: { queue: Waiting; onRunningLow(): void }): ReactNode {
  const [answered, setAnswered] = useState<string[]>([]);
  const [chosen, setChosen] = useState<string>();
  const [noted, setNoted] = useState('');
  const waiting = queue.waiting.filter((item) => !answered.includes(keyOf(item)));
  const left = queue.total - (queue.waiting.length - waiting.length);
  const at = Math.max(
    0,
    waiting.findIndex(({ id }) => id === chosen),
  );
  const current = waiting[at];
  const move = (step: number): void => setChosen((waiting[at + step] ?? current)?.id);
  useKeys({ j: () => move(1), k: () => move(-1) });
  if (!current)
    return (
      <Empty Icon={CircleCheck} title={left > 0 ? 'Fetching more…' : 'Nothing waits for a person'}>
        <p>A question comes here when no rule or model is sure enough, or when its action can't be undone.</p>
      </Empty>
    );
  const onAnswered = (item: Asking, label: string): void => {
    setAnswered((earlier) => [...earlier, keyOf(item)]);
    setChosen((waiting[at + 1] ?? waiting[at - 1])?.id);
    setNoted(`Noted: ${label}`);
    if (waiting.length <= 10) onRunningLow();
  };
  return (
    <div className="content queue">
      <AnswerForm key={keyOf(current)} item={current} noted={noted} onAnswered={onAnswered} />
      <Card title={`${count(left)} waiting`} note="Oldest first" className="queue-list">
        <ul>
          {waiting.map(({ id, name, time, state }) => (
            <li key={id}>
              <button
                type="button"
                ref={id === current.id ? intoView : undefined}
                aria-current={id === current.id}
                onClick={() => setChosen(id)}
              >
                <span className="spread">
                  <b className="one-line">{name}</b>
                  <span className="number small muted">
                    <Ago time={time} />
                  </span>
                </span>
                <span className="one-line small muted">{state.slice(0, 200)}</span>
              </button>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}

export function QueuePage(): ReactNode {
  const query = useApi<Waiting>('/decisions', { refetchInterval: REFRESH_MS, staleTime: 0, gcTime: 0 });
  return (
    <DecisionsFrame>
      <Loaded query={query}>{(queue) => <Queue queue={queue} onRunningLow={() => query.refetch()} />}</Loaded>
    </DecisionsFrame>
  );
}
