/** One pattern that matches where any of the given ones does, so that a long list can be read and costs one pass. */
export function anyOf(patterns: RegExp[], flags = ''): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join('|'), flags);
}

/** Spells `x{8,}` as `x{8}x*`. V8 keeps a frame for each turn of the first, and runs out of stack on a run of megabytes. */
export function forLongRuns({ source, flags }: RegExp): RegExp {
  return new RegExp(source.replace(/(\[[^[\]]+\]|\\[dwS])\{(\d+),\}/g, '$1{$2}$1*'), flags);
}
