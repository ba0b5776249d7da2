/** A function, constant, test, import or other statement at the top of a file or of a class. */
export interface Block {
  /** Line numbers, both included. */
  from: number;
  to: number;
  /** Trimmed, and without comments. */
  lines: string[];
  /** What to call it. A statement that just runs has no name. */
  name: string | undefined;
  isImport: boolean;
}

const COMMENT = /^(?:\/\/|\/\*|\*(?:\s|\/|$)|#(?:\s|$)|<!--|""".*"""$)/;
const ANNOTATION = /^(?:@\w|#\[)/;
const CONTINUATION = /^(?:[)\]}{]|end\b|where\b)/;
const CONTAINER =
  /^(?:(?:export|default|public|private|protected|internal|abstract|final|static|pub(?:\(\w+\))?) )*(?:class|impl|mod|module|namespace|object|trait|interface)[ <]|^(?:RSpec\.)?(?:describe|context|suite)\b|^(?:import|const|var) \($/;
const IMPORT = /^(?:import|(?:pub )?use|from \S+ import)\b|= require\(/;
const NAMES = [
  /^(?:test|it)(?:\.\w+)?[( ]\s*['"`](.+?)['"`]/,
  /^(?:pub\(\w+\))?[\w ]{0,40}?\b(?:function\*?|def|fn|func(?: \([^)]*\))?|fun|class|struct|enum|trait|interface|type|mod|const|let|var|val) (\w+)/,
  /^[^(=]{0,200}?\b(\w+)\s*(?::[^=(]{0,200})?=(?!=)/,
  /^[^(=.]{0,200}?\b(?!if|for|while|with|switch)(\w+)\s*\(.*[{,(]$/,
];

export const isCode = (line: string): boolean => line.trim() !== '' && !COMMENT.test(line.trim());

/** The name that a line defines, if it looks like a definition. */
export const nameDefinedBy = (line: string): string | undefined =>
  NAMES.reduce<string | undefined>((name, pattern) => name ?? pattern.exec(line)?.[1], undefined);

const MAX_LINE_CHARS = 299;

/** Splits source into blocks by indentation alone, which holds for formatted code in most languages. */
export function outlineOf(text: string): Block[] {
  const blocks: Block[] = [];
  let [indent, awaitsHead, isContainer] = [0, false, false];
  for (const [index, whole] of text.split('\n').entries()) {
    // As long as a commit's changed lines are kept, so that the two can be compared.
    const line = whole.slice(0, MAX_LINE_CHARS).trim();
    if (!isCode(line)) continue;
    const depth = whole.search(/\S/);
    let block = blocks.at(-1);
    if (!block || (!awaitsHead && (isContainer || depth <= indent) && !CONTINUATION.test(line))) {
      block = { from: index + 1, to: index + 1, lines: [], name: undefined, isImport: false };
      blocks.push(block);
      [indent, awaitsHead, isContainer] = [depth, true, false];
    }
    block.lines.push(line);
    block.to = index + 1;
    if (!awaitsHead || depth > indent || ANNOTATION.test(line) || CONTINUATION.test(line)) continue;
    [awaitsHead, isContainer] = [false, CONTAINER.test(line)];
    block.isImport = IMPORT.test(line);
    block.name = block.isImport ? undefined : nameDefinedBy(line);
  }
  return blocks;
}
