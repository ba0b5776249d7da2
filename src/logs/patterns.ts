/** One pattern that matches where any of the given ones does, so that a long list can be read and costs one pass. */
export function anyOf(patterns: RegExp[], flags = ''): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join('|'), flags);
}

/** Spells `x{8,}` as `x{8}x*`. V8 keeps a frame for each turn of the first, and runs out of stack on a run of megabytes. */
export function forLongRuns({ source, flags }: RegExp): RegExp {
  return new RegExp(source.replace(/(\[[^[\]]+\]|\\[dwS])\{(\d+),\}/g, '$1{$2}$1*'), flags);
}

/** Tests as `anyOf(patterns, 'i')` would. V8 takes many milliseconds to fold the case of a long pattern's classes. */
export function anyInAnyCase(patterns: RegExp[]): Pick<RegExp, 'test'> {
  const lower = new RegExp(
    anyOf(patterns).source.replace(/\\.|[A-Z]/g, (part) => (part.length > 1 ? part : part.toLowerCase())),
  );
  return { test: (text) => lower.test(text.toLowerCase()) };
}
