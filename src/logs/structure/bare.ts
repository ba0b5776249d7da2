import { ANALYSED_LINE_CHARS, withoutTag } from '../line.ts';
import { anyOf } from '../patterns.ts';

/** What build tools and task runners put before the output of the tool that they run. */
const WRAPPER = anyOf([
  /^#\d{1,4} \d{1,5}\.\d{1,3}(?: |$)/, // BuildKit
  /^\d{1,5}\.\d{1,3} (?=\S)(?!\w{1,3}\b(?!:))/, // BuildKit again, repeating the failed step's output
  /^[@\w/.-]{1,60}:(?:build|test|lint|check|typecheck|format)[\w:-]{0,30}:(?: |$)/, // Turborepo
  /^[@\w./-]{1,80} (?:build|test|lint|check|typecheck|(?:pre|post)?install)[\w:-]{0,30}:(?: |$)/, // pnpm
  /^ {0,8}[a-z][\w.-]{1,50} {1,20}\|(?: |$)/, // Docker Compose
  /^\[\d\d:\d\d:\d\d(?:\.\d{1,3})?\] /,
  /^\[info\](?: |$)/, // sbt
]);

/** Tools that put one tag on every line of an error report. */
const REPORT_TAG =
  /^(?:npm (?:ERR!|error)(?: gyp ERR!)?|gyp ERR!|node-pre-gyp ERR!|\[(?:ERROR|error|FATAL)\]|\[?lerna ERR!)(?: |$)/;

/** A line without the prefixes that hide its shape. */
export interface Bare {
  /** Indentation is kept. */
  text: string;
  /** The report tag that was taken off, such as `npm error`. */
  tag: string;
  indent: number;
}

export function bare(line: string): Bare {
  const unwrapped = withoutTag(line.slice(0, ANALYSED_LINE_CHARS)).replace(WRAPPER, '');
  const tag = REPORT_TAG.exec(unwrapped)?.[0] ?? '';
  const text = unwrapped.slice(tag.length);
  let indent = 0;
  for (let i = 0; text[i] === ' ' || text[i] === '\t'; i++) indent += text[i] === '\t' ? 4 : 1;
  return { text, tag: tag.trimEnd(), indent };
}
