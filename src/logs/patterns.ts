/** One pattern that matches where any of the given ones does, so that a long list can be read and costs one pass. */
export function anyOf(patterns: RegExp[], flags = ''): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join('|'), flags);
}

/** Tests as `anyOf(patterns, 'i')` would. V8 takes many milliseconds to fold the case of a long pattern's classes. */
export function anyInAnyCase(patterns: RegExp[]): Pick<RegExp, 'test'> {
  const lower = new RegExp(
    anyOf(patterns).source.replace(/\\.|[A-Z]/g, (part) => (part.length > 1 ? part : part.toLowerCase())),
  );
  return { test: (text) => lower.test(text.toLowerCase()) };
}
