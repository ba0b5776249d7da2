import type { UseMutationResult } from '@tanstack/react-query';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Problem } from './states.tsx';

interface DialogProps<Reply> {
  title: string;
  /** What its button says. */
  verb: string;
  action: UseMutationResult<Reply, Error, void>;
  isReady?: boolean;
  onDone?(reply: Reply): void;
  onClose(): void;
  children: ReactNode;
}

/** Asks before an action, and stays open to say why if the server refuses it. */
export function Dialog<Reply>({
  title,
  verb,
  action,
  isReady = true,
  onDone,
  onClose,
  children,
}: DialogProps<Reply>): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => dialog.current?.showModal(), []);
  const onSuccess = (reply: Reply): void => {
    dialog.current?.close();
    onDone?.(reply);
  };
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          action.mutate(undefined, { onSuccess });
        }}
      >
        <h2 id={heading}>{title}</h2>
        {children}
        <Problem error={action.error} />
        <div className="dialog-foot">
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="submit" className="button primary" disabled={!isReady || action.isPending}>
            {action.isPending && <i className="spinner" />}
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
