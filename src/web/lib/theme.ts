import { useSyncExternalStore } from 'react';

export type Theme = 'light' | 'dark';

const KEY = 'culprit-theme';
const DARK = '(prefers-color-scheme: dark)';
const listeners = new Set<() => void>();
// Chromium sends no event to a query that has been read since the change, so each reading makes its own.
const systemTheme = (): Theme => (matchMedia(DARK).matches ? 'dark' : 'light');

function currentTheme(): Theme {
  const chosen = localStorage.getItem(KEY);
  return chosen === 'light' || chosen === 'dark' ? chosen : systemTheme();
}

export function applyTheme(): void {
  document.documentElement.style.colorScheme = currentTheme();
  for (const listener of listeners) listener();
}
matchMedia(DARK).addEventListener('change', applyTheme);

/** Choosing the system's own theme goes back to following it. */
export function chooseTheme(theme: Theme): void {
  if (theme === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, theme);
  applyTheme();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useTheme = (): Theme => useSyncExternalStore(subscribe, currentTheme);
