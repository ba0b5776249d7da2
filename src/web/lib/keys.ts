import { useEffect, useEffectEvent } from 'react';

const TYPING = 'input:not([type=radio], [type=checkbox]), textarea, select';

/** Single-key shortcuts. They rest while someone types, and while a dialog is open. */
export function useKeys(actions: Record<string, () => void>): void {
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const isTaken = (event.target as Element).closest?.(TYPING) || document.querySelector('dialog[open]');
    if (isTaken || event.metaKey || event.ctrlKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]?.();
  });
  useEffect(() => {
    const listening = new AbortController();
    addEventListener('keydown', (event) => onKey(event), listening);
    return () => listening.abort();
  }, []);
}

/** Moves the focus along the elements that match. */
export function focusNext(selector: string, step: 1 | -1): void {
  const all = [...document.querySelectorAll<HTMLElement>(selector)];
  all[Math.max(0, all.indexOf(document.activeElement as HTMLElement) + step)]?.focus();
}
