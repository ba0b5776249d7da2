/** What each signal adds to a file's log-odds. `node bench/files.mjs --fit` prints them, except for `recent`. */
export const WEIGHTS = {
  /** BM25 of the whole file, for the task and for its first line. */
  words: 1,
  titleWords: 1.9,
  /** The same for the file's best snippet. */
  snippet: 1.6,
  titleSnippet: 2.3,
  /** The task's words in the path. */
  path: 1.4,
  /** The task holds the file's whole name. */
  name: 2.2,
  /** It holds a rare identifier or error code of the task's. */
  rare: 1.2,
  /** Other likely files are beside it. */
  folder: 0.6,
  /** It defines names that the task uses. */
  defines: 1.2,
  titleDefines: 0.6,
  /** It defines `roundPrice`, and the first line says "prices are rounded". */
  spelt: 1,
  /** The task names the file outside a stack trace, or names its module. */
  named: 1.5,
  module: 0.3,
  /** It is in a stack trace, the deeper the better. */
  frame: 2.3,
  /** It holds a message or a line that the task quotes. */
  phrase: 0.1,
  size: 2.7,
  test: -5.4,
  notCode: -3.9,
  /** Set by judgement, since the benchmark's trees have no history. */
  recent: 1,
};

export type Signals = Record<keyof typeof WEIGHTS, number>;
