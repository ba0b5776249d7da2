const TIMES = /^(?:time|firstSeen|lastSeen|failedUntil)$/;

/** Times are epoch milliseconds inside the product, and ISO text outside it. */
export const withIsoTimes = (value: unknown): string =>
  JSON.stringify(value, (name, inner) =>
    TIMES.test(name) && typeof inner === 'number' ? new Date(inner).toISOString() : inner,
  );
