/** What each signal adds to a file's log-odds. `node bench/files.mjs --fit` prints them, except for `recent`. */
export const WEIGHTS = {
  /** BM25 of the whole file, for the task and for its first line. */
  words: 1.5,
  titleWords: 2.3,
  /** The same for the file's best snippet. */
  snippet: 2.7,
  titleSnippet: 2,
  /** The task's words in the path. */
  path: 2.3,
  /** The task, or its first line, holds the file's whole name. */
  name: 0.5,
  titleName: 0.5,
  /** It holds a rare identifier or error code of the task's. */
  rare: 1,
  /** Other likely files are beside it. */
  folder: 0.5,
  /** It defines names that the task uses. */
  defines: 1.3,
  titleDefines: 0.5,
  /** The task names the file or its module. */
  named: 0.8,
  /** It is in a stack trace, the deeper the better. */
  frame: 2,
  /** It holds a message or a line that the task quotes. */
  phrase: 0.3,
  size: 2.8,
  test: -5.9,
  notCode: -3.6,
  /** Set by judgement, since the benchmark's trees have no history. */
  recent: 1,
};

export type Signals = Record<keyof typeof WEIGHTS, number>;
