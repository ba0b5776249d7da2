import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useRef, useState } from 'react';
import { post } from '../../api/client.ts';
import type { Waiting } from '../../api/types.ts';
import { capital } from '../../lib/format.ts';
import { useKeys } from '../../lib/keys.ts';
import { Badge } from '../../ui/badges.tsx';
import { Share } from '../../ui/bars.tsx';
import { Card } from '../../ui/page.tsx';
import { Problem } from '../../ui/states.tsx';
import { Scroller } from '../../ui/table.tsx';

export type Asking = Waiting['waiting'][number];
type Option = Asking['options'][number];

/** A score's levels are their own keys, so that 0 never means 1. */
function keysOf(options: Option[]): string[] {
  if (options.every(({ label }) => label === 'yes' || label === 'no'))
    return options.map(({ label }) => label.charAt(0));
  if (options.every(({ label }) => /^\d$/.test(label))) return options.map(({ label }) => label);
  return [...'123456789'].slice(0, options.length);
}

interface FormProps {
  item: Asking;
  /** What came of the last answer. */
  noted: string;
  onAnswered(item: Asking, label: string): void;
}

/** A key only picks an answer, and Enter gives it, since an answer may let a command run. */
export function AnswerForm({ item, noted, onAnswered }: FormProps): ReactNode {
  const { id, name, instructions, action, state, why, options } = item;
  const form = useRef<HTMLFormElement>(null);
  const [picked, setPicked] = useState<Option>();
  const answer = useMutation({
    mutationFn: (option: Option) => post(`/decisions/${id}/answer`, { answer: option.answer }),
    onSuccess: (_, { label }) => onAnswered(item, label),
  });
  const keys = keysOf(options);
  const pick = (at: number): void => {
    setPicked(options[at]);
    form.current?.querySelectorAll('input')[at]?.focus();
  };
  useKeys(Object.fromEntries(keys.map((key, at) => [key, () => pick(at)])));
  return (
    <Card
      title={name === instructions ? 'Question' : capital(name)}
      note={action !== 'reversible' && <Badge tone="red">{capital(action)}</Badge>}
    >
      <form
        ref={form}
        className="card-body"
        onSubmit={(event) => {
          event.preventDefault();
          if (picked && !answer.isPending) answer.mutate(picked);
        }}
      >
        <p className="headline">{instructions}</p>
        <Scroller label="What it is about" className="state">
          <pre>{state}</pre>
        </Scroller>
        <p className="small muted">Why it waits: {why}</p>
        <fieldset className="checklist options" aria-label="Answers">
          {options.map((option, at) => (
            <label key={option.answer}>
              <input
                type="radio"
                name="answer"
                checked={picked?.answer === option.answer}
                onChange={() => setPicked(option)}
              />
              <span>
                <b>{option.label}</b> <span className="muted">{option.description}</span>
              </span>
              {option.probability !== null && <Share of={option.probability} />}
              {keys[at] && <kbd>{keys[at]}</kbd>}
            </label>
          ))}
        </fieldset>
        <Problem error={answer.error} />
        <div className="spread">
          <span className="small muted wide">
            <kbd>j</kbd> <kbd>k</kbd> to move, a key to pick, <kbd>Enter</kbd> to answer
          </span>
          <span className="tools">
            <span role="status" className="small muted">
              {noted}
            </span>
            <button type="submit" className="button primary" disabled={!picked || answer.isPending}>
              Answer
            </button>
          </span>
        </div>
      </form>
    </Card>
  );
}
