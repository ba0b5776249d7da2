import {
  QueryClient,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import type { Setup } from './types.ts';

export class ApiError extends Error {
  /** 0 if there was no answer. */
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // A server on this machine answers even when the browser thinks that it is offline.
    queries: { networkMode: 'always', retry: false, staleTime: 5000 },
    mutations: { networkMode: 'always' },
  },
});

async function send(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`/api${path}`, init).catch(() => {
    throw new ApiError('The server does not answer. Is "culprit serve" still running?', 0);
  });
  if (response.ok) return response;
  // The session has ended, and the same address now gives the sign-in.
  if (response.status === 401) location.reload();
  const { error = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  throw new ApiError(error, response.status);
}

export const postRaw = (path: string, body: object = {}): Promise<Response> =>
  send(path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });

export const post = async <Reply>(path: string, body?: object): Promise<Reply> => (await postRaw(path, body)).json();

export const reading = <Reply>(path: string): UseQueryOptions<Reply> => ({
  queryKey: [path],
  queryFn: async ({ signal }) => (await send(path, { signal })).json(),
});

export const useApi = <Reply>(path: string, options?: Partial<UseQueryOptions<Reply>>): UseQueryResult<Reply> =>
  useQuery({ ...reading<Reply>(path), ...options });

/** An empty install keeps looking for its first job. */
export const useSetup = (): Setup | undefined =>
  useApi<Setup>('/setup', { staleTime: 60_000, refetchInterval: ({ state }) => state.data?.repos.length === 0 && 5000 })
    .data;

export const refreshAll = (): Promise<void> => queryClient.invalidateQueries();

/** A change on the server. It counts as done once all that is on show has been read again. */
export const useAction = <Reply, Given = void>(
  run: (given: Given) => Promise<Reply>,
): UseMutationResult<Reply, Error, Given> => useMutation({ mutationFn: run, onSuccess: refreshAll });
