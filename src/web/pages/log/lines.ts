import { type UseQueryOptions, useQueries } from '@tanstack/react-query';
import { queryClient, reading } from '../../api/client.ts';
import type { Line, Outline } from '../../api/types.ts';
import { useSettled } from '../../lib/settled.ts';
import { jobApi } from '../../lib/url.ts';

const CHUNK_LINES = 400;
/** A longer line is shown whole once it is picked. */
const ROW_CHARS = 500;
/** Lines are fetched this far ahead of the view. */
const AHEAD = 150;
/** While the scroll bar is dragged, the places that it passes are not fetched. */
const SETTLE_MS = 60;

const chunkOf = (n: number): number => Math.floor((n - 1) / CHUNK_LINES);

const queryOf = (job: Outline['job'], chunk: number): UseQueryOptions<Line[]> =>
  reading(jobApi(job, 'log', { from: chunk * CHUNK_LINES + 1, to: (chunk + 1) * CHUNK_LINES, chars: ROW_CHARS }));

export interface Lines {
  /** Undefined until it is fetched. Null if none has this number: a stream keeps its file's, less the rows that it skipped. */
  lineAt(n: number): Line | null | undefined;
  error: Error | undefined;
}

/** Fetches the lines in view, and lets go of those long left behind. */
export function useLines(job: Outline['job'], shown: number[]): Lines {
  const ahead = shown.flatMap((n) => [Math.max(job.firstLine, n - AHEAD), Math.min(job.lastLine, n + AHEAD)]);
  const chunks = [...new Set([...shown, ...ahead].map(chunkOf))];
  const settled = useSettled(chunks.toSorted().join(), SETTLE_MS).split(',').filter(Boolean).map(Number);
  const isNear = (chunk: number): boolean => settled.some((other) => Math.abs(other - chunk) <= 2);
  // The server reads one chunk at a time, so those in view go first.
  const inView = [...new Set(shown.map(chunkOf))];
  const isViewLoaded = inView.every((chunk) => queryClient.getQueryData(queryOf(job, chunk).queryKey));
  const results = useQueries({
    queries: chunks.map((chunk) => ({
      ...queryOf(job, chunk),
      enabled: isNear(chunk) && (isViewLoaded || inView.includes(chunk)),
      staleTime: Number.POSITIVE_INFINITY,
      gcTime: 60_000,
    })),
  });
  return {
    lineAt(n) {
      const lines = results[chunks.indexOf(chunkOf(n))]?.data;
      if (!lines) return undefined;
      const likely = lines[n - (lines[0]?.n ?? 0)];
      return likely?.n === n ? likely : (lines.find((line) => line.n === n) ?? null);
    },
    error: results.find(({ error }) => error)?.error ?? undefined,
  };
}
