// Usage: node bench/patterns.mjs [PART_OF_A_PATH]
// Tries each pattern in src/ on hostile lines made for it, and lists those whose time grows faster than the line.
import { runInThisContext } from 'node:vm';

import { patternsOfSource } from './patterns/collect.mjs';
import { hostileRecipes, lineOf } from './patterns/hostile.mjs';

const SHORT = 2000;
/** Past the largest bound of any loop, below which a bounded loop grows like one with none. */
const LONG = 10_000;
/** For three times the length. Linear is 3, and quadratic 9. */
const MOST_GROWTH = 6;
const [SUSPECT_MS, SUSPECTS, PATIENCE_MS] = [0.15, 8, 60_000];

function msOn(pattern, line, runs) {
  const times = Array.from({ length: runs }, () => {
    const started = performance.now();
    line.replace(pattern, '');
    return performance.now() - started;
  });
  return Math.min(...times);
}

/** Other work on the machine doesn't count towards this. */
function cpuMsOn(pattern, line) {
  const started = process.cpuUsage();
  line.replace(pattern, '');
  const { user, system } = process.cpuUsage(started);
  return (user + system) / 1000;
}

function slowRecipe(pattern, recipes, onTry) {
  const suspects = [];
  for (const recipe of recipes) {
    onTry(recipe);
    const line = lineOf(recipe, SHORT);
    const ms = msOn(pattern, line, 1) > SUSPECT_MS ? msOn(pattern, line, 2) : 0;
    if (ms > 100) return recipe;
    if (ms > SUSPECT_MS) suspects.push({ recipe, ms, growth: ms / msOn(pattern, lineOf(recipe, SHORT / 3), 2) });
    if (suspects.filter(({ growth }) => growth > MOST_GROWTH).length > SUSPECTS * 10) break;
  }
  const growsFast = ({ recipe }) => {
    const [shorter, longer] = [LONG, LONG * 3].map((length) => cpuMsOn(pattern, lineOf(recipe, length)));
    return longer > 20 && longer > shorter * MOST_GROWTH;
  };
  const top = (key) => suspects.toSorted((a, b) => b[key] - a[key]).slice(0, SUSPECTS);
  return [...top('growth'), ...top('ms')].find((suspect) => growsFast(suspect) && growsFast(suspect))?.recipe;
}

/** Gives the recipe that it was trying, if the pattern never ends. */
function withPatience(pattern, recipes) {
  let last;
  globalThis.trial = () =>
    slowRecipe(pattern, recipes, (recipe) => {
      last = recipe;
    });
  try {
    return runInThisContext('trial()', { timeout: PATIENCE_MS });
  } catch {
    return last;
  }
}

// It must find what is known to be slow, or its silence would mean nothing.
for (const known of [/\s+$/, /key=.*;/, /^\w+\d+:/])
  if (!withPatience(known, hostileRecipes(known))) throw new Error(`${known} passed for linear`);

const patterns = (await patternsOfSource()).filter(({ place }) => place.includes(process.argv[2] ?? ''));
const totals = { patterns: patterns.length, lines: 0, slow: 0 };
const results = new Map();
for (const { place, pattern } of patterns) {
  if (!results.has(String(pattern))) {
    const recipes = hostileRecipes(pattern);
    totals.lines += recipes.length;
    results.set(String(pattern), withPatience(pattern, recipes));
  }
  const recipe = results.get(String(pattern));
  if (!recipe) continue;
  totals.slow++;
  console.log(`${place} ${String(pattern).slice(0, 160)}\n    ${JSON.stringify(recipe)}`);
}
console.log(JSON.stringify(totals));
process.exitCode = totals.slow > 0 ? 1 : 0;
