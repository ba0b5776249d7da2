/** One pattern that matches where any of the given ones does, so that a long list can be read and costs one pass. */
export function anyOf(patterns: RegExp[], flags = ''): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join('|'), flags);
}
