import { navigate, useSearch } from 'wouter/use-browser-location';

export type Params = Record<string, string | number | null | undefined>;

/** Empty values are left out. */
export function withParams(path: string, params: Params): string {
  const given = Object.entries(params).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

const paramsIn = (search: string): Partial<Record<string, string>> => Object.fromEntries(new URLSearchParams(search));

export const useParams = (): Partial<Record<string, string>> => paramsIn(useSearch());

/** This page's address, with some of its parameters changed. */
export const hereWith = (changes: Params): string =>
  withParams(location.pathname, { ...paramsIn(location.search), ...changes });

export const setParams = (changes: Params, { replace = false } = {}): void => navigate(hereWith(changes), { replace });

/** The line is a parameter, since a fragment would not outlast the sign-in. */
export const logLink = (repo: string, job: string, line?: number): string => withParams('/log', { repo, job, line });

export const jobApi = ({ repo, id }: { repo?: string; id: string }, part: string, params: Params = {}): string =>
  withParams(`/jobs/${encodeURIComponent(id)}/${part}`, { repo, ...params });
