import type { UseQueryResult } from '@tanstack/react-query';
import { type LucideIcon, SearchX, TriangleAlert } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Link } from 'wouter';
import { ApiError } from '../api/client.ts';

const SLOW_MS = 250;

export function Empty({ Icon, title, children }: { Icon: LucideIcon; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <span className="emblem">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Failure({ error, onRetry }: { error: Error; onRetry?(): void }): ReactNode {
  const isMissing = error instanceof ApiError && error.status === 404;
  return (
    <div role="alert">
      <Empty Icon={isMissing ? SearchX : TriangleAlert} title={isMissing ? 'Not found' : 'This could not be loaded'}>
        <p>{error.message}</p>
        {error instanceof ApiError && error.status >= 400 && error.status < 500 ? (
          <Link href="/" className="button">
            Go to the issues
          </Link>
        ) : (
          <button type="button" className="button" onClick={onRetry}>
            Try again
          </button>
        )}
      </Empty>
    </div>
  );
}

/** It stays blank for a moment, so that a quick answer doesn't flash. */
export function Loading({ rows = 6 }: { rows?: number }): ReactNode {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setSlow, SLOW_MS, true);
    return () => clearTimeout(timer);
  }, []);
  return (
    <div className={`skeleton ${isSlow ? 'slow' : ''}`} role="status" aria-label="Loading" aria-busy="true">
      {[...Array(rows).keys()].map((row) => (
        <i key={row} />
      ))}
    </div>
  );
}

export function Problem({ error }: { error: Error | null | undefined }): ReactNode {
  return (
    error && (
      <p className="problem" role="alert">
        <TriangleAlert />
        <span>{error.message}</span>
      </p>
    )
  );
}

interface LoadedProps<T> {
  query: UseQueryResult<T>;
  rows?: number;
  children(data: T): ReactNode;
}

/** What was loaded stays on show if a later reading fails, under a word that it may be stale. */
export function Loaded<T>({ query, rows, children }: LoadedProps<T>): ReactNode {
  if (query.data === undefined)
    return query.error ? <Failure error={query.error} onRetry={() => query.refetch()} /> : <Loading rows={rows} />;
  return (
    <>
      <Problem error={query.error && new Error(`This may be out of date. ${query.error.message}`)} />
      {children(query.data)}
    </>
  );
}
