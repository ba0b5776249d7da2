/** What each signal adds to a file's log-odds. `node bench/files.mjs --fit` prints them, except for `recent`. */
export const WEIGHTS = {
  /** BM25 of the whole file, for the task and for its first line. */
  words: 0.7,
  titleWords: 1.4,
  /** The same for the file's best snippet. */
  snippet: 0.7,
  titleSnippet: 1.3,
  /** The same for the task's sentences, without its code and output. */
  proseSnippet: 2,
  /** BM25 of the names that the file defines. */
  outline: 1.7,
  /** The task's words in the path. */
  path: 1.2,
  /** The task holds the file's whole name. */
  name: 1.7,
  /** It holds a rare identifier or error code of the task's. */
  rare: 0.8,
  /** Other likely files are beside it. */
  folder: 0.8,
  /** It defines names that the task uses. */
  defines: 0.7,
  titleDefines: 0.3,
  /** It defines `roundPrice`, and the first line says "prices are rounded". */
  spelt: 1,
  /** The task names the file outside a stack trace, or names its module. */
  named: 0.9,
  module: 0.5,
  /** It is in a stack trace, the deeper the better. */
  frame: 1.9,
  /** It holds a message or a line that the task quotes. */
  phrase: 0.6,
  size: 1.7,
  test: -3.9,
  notCode: -3.2,
  /** Set by judgement, since the benchmark's trees have no history. */
  recent: 1,
};

export type Signals = Record<keyof typeof WEIGHTS, number>;
