/** JavaScript would round these, and they are ids and times. */
const LONG_INTEGER = /"(?:[^"\\]+|\\.)*"?|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

export const parseExactly = (json: string): unknown =>
  JSON.parse(
    /\d{16}/.test(json) ? json.replace(LONG_INTEGER, (match) => (match[0] === '"' ? match : `"${match}"`)) : json,
  );
