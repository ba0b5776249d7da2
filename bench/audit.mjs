// The audit beside ccusage. Usage: node bench/audit.mjs FOLDER_OF_CLAUDE_TRANSCRIPTS PATH_TO_CCUSAGE_BIN
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { median } from './loop/support.mjs';

const ROUNDS = 15;
const home = mkdtempSync(join(tmpdir(), 'culprit-bench-'));
cpSync(process.argv[2], join(home, '.claude/projects/sample'), { recursive: true });

const PROGRAMS = {
  culprit: [
    [join(import.meta.dirname, '../dist/cli.js'), 'audit', '--json'],
    ({ tokens, usd }) => ({ ...tokens, usd }),
  ],
  ccusage: [
    [resolve(process.argv[3]), 'claude', 'daily', '--json', '--offline'],
    ({ totals }) => ({
      input: totals.inputTokens,
      output: totals.outputTokens,
      cacheWrite: totals.cacheCreationTokens,
      cacheRead: totals.cacheReadTokens,
      usd: totals.totalCost,
    }),
  ],
};

const [times, table] = [{ culprit: [], ccusage: [] }, {}];
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, [args, read]] of Object.entries(PROGRAMS)) {
    const started = performance.now();
    const output = execFileSync(process.execPath, args, { env: { HOME: home, PATH: process.env.PATH } });
    times[name].push(performance.now() - started);
    table[name] = { ...read(JSON.parse(output)), medianMs: Math.round(median(times[name])) };
  }
}
rmSync(home, { recursive: true });
console.table(table);
