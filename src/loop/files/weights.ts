/** What each signal adds to a file's log-odds. `node bench/files.mjs --fit` prints them, except for `recent`. */
export const WEIGHTS = {
  /** BM25 of the whole file, for the task and for its first line. */
  words: 1.1,
  titleWords: 1.9,
  /** The same for the file's best snippet. */
  snippet: 1.9,
  titleSnippet: 2.1,
  /** The task's words in the path. */
  path: 1.3,
  /** The task holds the file's whole name. */
  name: 2.1,
  /** It holds a rare identifier or error code of the task's. */
  rare: 1,
  /** Other likely files are beside it. */
  folder: 0.7,
  /** It defines names that the task uses. */
  defines: 1,
  titleDefines: 0.3,
  /** It defines `roundPrice`, and the first line says "prices are rounded". */
  spelt: 1,
  /** The task names the file outside a stack trace, or names its module. */
  named: 0.8,
  module: 0.4,
  /** It is in a stack trace, the deeper the better. */
  frame: 2.4,
  /** It holds a message or a line that the task quotes. */
  phrase: 0.5,
  size: 2.7,
  test: -5,
  notCode: -3.6,
  /** Set by judgement, since the benchmark's trees have no history. */
  recent: 1,
};

export type Signals = Record<keyof typeof WEIGHTS, number>;
