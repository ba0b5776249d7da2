import { anyOf } from '../patterns.ts';

const FRAME = anyOf([
  /^at (?:async |new )?[^\s(]+(?: \[as \w+\])? ?\(.*\)(?: \{| ~?\[.{0,200}\]| in [\s\S]*)?$/, // JVM, V8, .NET
  /^at (?:async )?\S+:\d+(?::\d+)?(?: \{)?$/,
  /^[\w.$<>[\] ]{1,120} \((?:node:|file:|\/|[A-Z]:\\)\S+:\d+:\d+\)$/, // node:test leaves out the "at"
  /^❯ (?:\S+ )?\S+:\d+:\d+$/, // Vitest
  /^File ".+", line \d+/,
  /^(?:from |# )?\S+:\d+:in [`']/, // Ruby
  /^[\w$.<>/[\]]{0,200}@\S+:\d+:\d+$/, // Firefox, Safari
  /^(?:\W )?\s*#\d+ +(?:0x[0-9a-f]+ |\/\S+\(\d+\))/, // gdb, sanitizers, PHP
  /^\d+: +(?:0x[0-9a-f]+ - |<?\w+::|<?\w[^\W_]*_\w+$)/, // Rust
  /^\S+\.(?:go|s):\d+(?: \+0x[0-9a-f]+)?$|^[\w./-]+\.(?:\(\*?\w+\)\.[\w.]+|\w+)\((?:\{?0x.*|\.\.\.)?\)$|^created by \S+/, // Go
  /^\/\S+\.php:\d+$/,
  /^\.\.\. \d+ (?:more|common frames omitted|lines matching)/,
]);

const LIBRARY = anyOf([
  /node_modules|\bnode:|\(internal\/|\((?:native|<anonymous>|Native Method|Unknown Source)\)/,
  /(?:site|dist)-packages|\/lib\/python\d|<frozen |\/gems\/|\/vendor\/|\.cargo\/registry|\/rustc\/|\/pkg\/mod\//,
  /^at (?:[\w.]+\/{1,2})?(?:java|javax|jdk|sun|com\.sun|kotlin|scala|groovy|junit|System|Microsoft|Xunit|NUnit)\./,
  /^at (?:\w+\/\/)?org\.(?:junit|testng|gradle|mockito|assertj|hamcrest|opentest4j|codehaus|springframework|apache\.maven|apache\.tools\.ant)\./,
  /^(?:created by )?(?:runtime|testing|reflect)\.|\/src\/(?:runtime|testing|reflect)\//,
  /^\d+: +(?:0x[0-9a-f]+ - )?<?(?:std|core|alloc|test|rust_|__)|^\.\.\. /,
]);

/** These take a trimmed line. */
export const isFrame = (text: string): boolean => FRAME.test(text);
export const isLibraryFrame = (text: string): boolean => LIBRARY.test(text);

/** Source quoted beside an error, with line numbers in a gutter. */
export const isCodeGutter = (text: string): boolean => /^(?:>(?: *\d+)?|\d*)\s*[|│](?:\s|$)|^\d+\s*[|│]/.test(text);

/** Points at the line above. */
export const isCaret = (text: string): boolean => /^(?:\d*\s*[|│]\s*)?[~_-]*\^[\^~]*(?:\s|$)|^~+$/.test(text);
