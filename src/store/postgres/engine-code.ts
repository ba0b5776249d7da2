import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';

declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };

/** How much of a function must run before V8 optimises it. At the usual, it spends two seconds on Postgres's start-up code. */
const TIERING_BUDGET = { postgres: 1_000_000_000, usual: 1_800_000 };

let compiled: Promise<object> | undefined;

function compile(): Promise<object> {
  const folder = dirname(createRequire(import.meta.url).resolve('@electric-sql/pglite'));
  setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET.postgres}`);
  return WebAssembly.compile(readFileSync(join(folder, 'pglite.wasm'))).finally(() =>
    setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET.usual}`),
  );
}

/** PGlite's WebAssembly. It compiles on other threads, so asking early lets that overlap with ClickHouse's start. */
export function engineCode(): Promise<object> {
  compiled ??= compile();
  return compiled;
}
