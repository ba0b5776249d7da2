const CODE =
  /\.(?:[cm]?[jt]sx?|py[ix]?|go|rs|java|kts?|scala|groovy|rb|php|cs|fs|swift|mm?|c|cc|cpp|cxx|h|hh|hpp|exs?|erl|hs|ml|clj|lua|dart|zig|jl|r|pl|vue|svelte|sh|sql)$/i;
const TEST =
  /(?:^|\/)(?:tests|testing|__tests__|specs?|e2e|testdata|fixtures)\/|(?:^|\/src\/|^[^/]+\/[^/]+\/)test\/|(?:^|\/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$|(?:[._-](?:test|spec)|[a-z]Tests?)\.\w+$/;

export const isCode = (path: string): boolean => CODE.test(path);
/** Takes a path from the project's root. */
export const isTestFile = (path: string): boolean => TEST.test(path);
