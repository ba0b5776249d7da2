/** What each signal adds to a file's log-odds. `node bench/files.mjs --fit` prints them, except for `recent`. */
export const WEIGHTS = {
  /** BM25 of the whole file, for the task and for its first line. */
  words: 3,
  titleWords: 2,
  /** The same for the file's best snippet. */
  snippet: 2,
  titleSnippet: 1,
  /** The task's words in the path, and its first line's in the file's name. */
  path: 1,
  titleName: 1,
  /** It defines names that the task uses. */
  defines: 1,
  titleDefines: 1,
  /** The task names the file or its module. */
  named: 2,
  /** It is in a stack trace, the deeper the better. */
  frame: 2,
  /** It holds a message or a line that the task quotes. */
  phrase: 1,
  size: 1,
  test: -3,
  notCode: -3,
  /** Set by judgement, since the benchmark's trees have no history. */
  recent: 1,
};

export type Signals = Record<keyof typeof WEIGHTS, number>;
