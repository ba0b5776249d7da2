import type { Fields } from './mapping.ts';

const PAIR = /([^\s="]+)(?:=(?:"((?:[^"\\]+|\\.)*)"?|(\S*)))?/g;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\' };

export const isLogfmt = (line: string): boolean => /^[\w.@-]{1,100}=.{0,2000}? [\w.@-]{1,100}=/.test(line);

/** A line of `name=value` pairs. A word that stands alone is a flag. */
export const logfmtFields = (line: string): Fields =>
  Array.from(line.matchAll(PAIR), ([, name = '', quoted, bare = 'true']) => [
    name,
    quoted?.replace(/\\(.)/g, (whole, letter: string) => ESCAPES[letter] ?? whole) ?? bare,
  ]);
