import { StoreError } from '../store-error.ts';

/** Kinds of function that only compute on their arguments. A kind that a later engine adds stays shut. */
const PURE_CATEGORIES =
  `Aggregate Functions,Arithmetic,Arrays,Bit,Bitmap,Comparison,Conditional,Dates and Times,Distance,Encoding,\
Hash,IP Address,JSON,Logical,Map,Mathematical,Null,Random Number,Rounding,String,String Replacement,String Search,String Splitting,\
Time Window,Tuple,Type Conversion,URL,UUID`.split(',');
const ALSO_PURE =
  `bar transform totypename formatreadablesize formatreadablequantity formatreadabletimedelta bytesize lambda exists \
grouping rollup cube any all casewithexpression casewithoutexpression formatreadabledecimalsize normalizequery countdigits replace columns`.split(
    ' ',
  );
const COMBINATOR = /(?:if|array|distinct|ornull|ordefault|map|foreach|argmin|argmax)$/;
const SYNTAX =
  /^(?:SelectWithUnionQuery|SelectIntersectExceptQuery|SelectQuery|ExpressionList|TablesInSelectQuery(?:Element)?|TableExpression|TableJoin|ArrayJoin|Subquery|WithElement|OrderByElement|WindowDefinition|WindowListElement|(?:Qualified)?Asterisk|ColumnsTransformerList|ColumnsExceptTransformer|ColumnsReplaceTransformer(?:::Replacement)?|ColumnsRegexpMatcher|InterpolateElement|Literal|Identifier|TableIdentifier|Function)$/;
const STRING = /'(?:[^'\\]|\\.)*'/y;
const PLAIN_NAME = /`[\p{L}\d_ %#/()+:,-]+`/uy;

/** The engine's own lists. */
export interface Catalogue {
  functions: { name: string; category: string; isAggregate: number }[];
  tableFunctions: string[];
  databases: string[];
}

const closed = (table: string): StoreError => new StoreError(`The table ${table} is not open to you.`);

/** The words of a statement, with strings emptied and names unquoted. */
function wordsOf(statement: string): string {
  let words = '';
  for (let at = 0; at < statement.length; ) {
    const char = statement[at] as string;
    const quoted = char === "'" ? STRING : char === '`' || char === '"' ? PLAIN_NAME : undefined;
    if (quoted) quoted.lastIndex = at;
    const token = quoted ? quoted.exec(statement)?.[0] : char;
    if (!token) throw new StoreError('A quoted name may hold only letters, digits, spaces and _ % # / ( ) + : , -');
    words += char === "'" ? "''" : quoted ? token.slice(1, -1).replace(/\W/g, '_') : token;
    at += token.length;
  }
  return words.toLowerCase();
}

/**
 * Lets through one SELECT over the product's own tables. It reads the engine's canonical spelling twice, as a syntax
 * tree and as words, since the tree leaves some clauses out.
 */
export class Guard {
  readonly #pure = new Set(ALSO_PURE);
  readonly #impure = new Set<string>();
  readonly #aggregates = new Set<string>();
  readonly #tableFunctions: Set<string>;
  readonly #databases: Set<string>;

  constructor({ functions, tableFunctions, databases }: Catalogue) {
    for (const { name, category, isAggregate } of functions) {
      const isPure = isAggregate || PURE_CATEGORIES.includes(category) || ALSO_PURE.includes(name.toLowerCase());
      (isPure ? this.#pure : this.#impure).add(name.toLowerCase());
      if (isAggregate) this.#aggregates.add(name.toLowerCase());
    }
    this.#tableFunctions = new Set(tableFunctions.map((name) => name.toLowerCase()));
    this.#databases = new Set(databases.map((name) => name.toLowerCase().replace(/\W/g, '_')));
  }

  /** Runs before the engine is asked for the tree. */
  checkWords(statement: string, hiddenTables: readonly string[]): void {
    const words = wordsOf(statement);
    if (!/^\(*(?:select|with)\b/.test(words) || / into outfile /.test(words))
      throw new StoreError('Only queries that read are allowed.');
    if (/\bsettings \w+ = /.test(words)) throw new StoreError('A query may not change settings.');
    const mayListColumns = words.includes(') as (');
    for (const [, name = '', next] of words.matchAll(/(\w+)(?=(.?))/g)) {
      // A CTE's list of columns looks like a call. The tree shows any call that this lets by.
      if (next === '(' && (this.#impure.has(name) || (!this.#isPure(name) && !mayListColumns)))
        throw new StoreError(`The function ${name} is unknown or not allowed.`);
      if (next === '.' && this.#databases.has(name))
        throw new StoreError(`Only Culprit's own tables can be read, not ${name}.`);
    }
    // The tree shows no table after IN, and leaves a named window out.
    const from = (start: RegExp): string => start.exec(words)?.[0] ?? '';
    const mayBeTables = [
      ...words.matchAll(/\b(?:in|from|join) \(*(?=([\w.]+))/g),
      ...from(/window .*/s).matchAll(/(\w+)/g),
      ...from(/in\w{0,64}\(.*/s).matchAll(/, \(*([\w.]+)/g),
    ].flatMap(([, name = '']) => name.split('.', 2));
    const hidden = hiddenTables.find((table) => mayBeTables.includes(table));
    if (hidden) throw closed(hidden);
    // A function can also be named without a call, as the first argument of one that applies it.
    for (const [, name = ''] of words.matchAll(/\b(?:array|map)\w*\(+(\w+)\b(?!\(|(?:, \w+)*\)? ->)/g)) {
      if (this.#impure.has(name))
        throw new StoreError(`${name} names a function that is not allowed. Use another name.`);
    }
    for (const [, name = ''] of words.matchAll(/(?:\bin \(*|in\([^()]*, )(\w+)\(/g)) {
      if (this.#tableFunctions.has(name)) throw new StoreError('Table functions are not allowed.');
    }
  }

  /** Takes the lines of `EXPLAIN AST`. */
  checkTree(tree: string[], hiddenTables: readonly string[]): void {
    for (const [index, line] of tree.entries()) {
      const [node = '', name = ''] = line.trim().split(' ');
      if (!SYNTAX.test(node)) throw new StoreError(`${node} is not allowed in a query.`);
      const table = node === 'TableIdentifier' && name.replace(/^.*\./, '');
      if (table && hiddenTables.includes(table)) throw closed(table);
      if (node !== 'Function') continue;
      if (tree[index - 1]?.trim().startsWith('TableExpression'))
        throw new StoreError('Table functions are not allowed.');
      if (!this.#isPure(name.toLowerCase())) throw new StoreError(`The function ${name} is unknown or not allowed.`);
    }
  }

  #isPure(name: string): boolean {
    if (this.#impure.has(name)) return false;
    if (this.#pure.has(name)) return true;
    let base = name;
    while (!this.#aggregates.has(base) && COMBINATOR.test(base)) base = base.replace(COMBINATOR, '');
    return this.#aggregates.has(base);
  }
}
