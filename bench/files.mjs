// Which files? Usage: node bench/files.mjs FILES_SET [--fit]
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { searchFiles } from '../dist/loop.js';
import { fitWeights } from './loop/fit.mjs';
import { median, percent, readRows } from './loop/support.mjs';
import { treeOf } from './loop/trees.mjs';

const folder = join(process.argv[2], 'swebench-lite');
const isFitting = process.argv.includes('--fit');
const results = [];
for (const [at, row] of readRows(join(folder, 'labels.jsonl')).entries()) {
  const isHeldOut = at % 2 === 1;
  if (isFitting && isHeldOut) continue;
  const [tree, started] = [treeOf(row), performance.now()];
  const candidates = await searchFiles(tree, readFileSync(join(folder, row.task), 'utf8'));
  const rank = candidates.findIndex(({ path }) => row.files.includes(path));
  const isInTree = row.files.some((path) => existsSync(join(tree, path)));
  results.push({ ...row, isHeldOut, isInTree, candidates, rank, ms: performance.now() - started });
}

const summary = (rows) => ({
  tasks: rows.length,
  first: percent(rows.filter(({ rank }) => rank === 0).length, rows.length),
  topFive: percent(rows.filter(({ rank }) => rank >= 0 && rank < 5).length, rows.length),
  shortlisted: percent(rows.filter(({ rank }) => rank >= 0).length, rows.length),
  medianMs: Math.round(median(rows.map(({ ms }) => ms))),
});

const repos = [...new Set(results.map(({ repo }) => repo))];
console.table({
  fitted: summary(results.filter(({ isHeldOut }) => !isHeldOut)),
  'held out': summary(results.filter(({ isHeldOut }) => isHeldOut)),
  all: summary(results),
  'all whose file is in the tree': summary(results.filter(({ isInTree }) => isInTree)),
  ...Object.fromEntries(repos.map((name) => [name, summary(results.filter(({ repo }) => repo === name))])),
});
if (isFitting) console.log(fitWeights(results.filter(({ rank }) => rank >= 0)));
