import { resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { scriptedModel } from '../scripted-model.mjs';
import { stage } from './stage.mjs';

const UNDECIDED = resolve('node_modules/.cache/bench-undecided.mjs');
const THINKING_TOKENS = 300;
/** What a token costs beside one of plain input. */
const WEIGHTS = { input_tokens: 1, cache_creation_input_tokens: 1.25, cache_read_input_tokens: 0.05, output_tokens: 5 };
const EDITS_CODE = ['code', 'warning', 'one branch', 'dependency', 'race'];
const [MID, FRONTIER] = ['claude-sonnet-5-6', 'claude-opus-5-6'];
const ARMS = {
  'without the decisions': { program: UNDECIDED },
  'with them': {},
  'with them, if the mid tier always fails': { midFails: true },
};

/** The edits that undo a commit. */
function editsAgainst({ git, guilty }) {
  return git('diff', '-U0', guilty, `${guilty}^`)
    .split(/^diff --git a\/.* b\//m)
    .slice(1)
    .flatMap((file) => {
      const path = file.split('\n', 1)[0];
      const sideOf = (hunk, sign) =>
        hunk.flatMap((line) => (line.startsWith(sign) ? `${line.slice(1)}\n` : [])).join('');
      return file
        .split(/^@@.*\n/m)
        .slice(1)
        .map((hunk) => ({ path, old: sideOf(hunk.split('\n'), '-'), new: sideOf(hunk.split('\n'), '+') }));
    });
}

/** The least that a model can do: read at once each file that it must edit and was not given, then edit and finish. */
const writer =
  (edits, midFails) =>
  ({ model, messages }) => {
    if (midFails && model === MID) return { calls: [['finish', { subject: 'Try' }]] };
    const prompt = messages[0].content[0].text;
    const unseen = [...new Set(edits.map(({ path }) => path))].filter(
      (path) => !prompt.includes(`<file path="${path}">`),
    );
    const calls =
      messages.length === 1 && unseen.length > 0
        ? unseen.map((path) => ['read_file', { path }])
        : [...edits.map((edit) => ['edit_file', edit]), ['finish', { subject: 'Mend the build' }]];
    return { calls, thinkingTokens: THINKING_TOKENS };
  };

export async function replay(incidents) {
  const entryPoints = ['bench/fix/undecided.mjs'];
  buildSync({ entryPoints, outfile: UNDECIDED, bundle: true, packages: 'external', platform: 'node', format: 'esm' });
  const table = {};
  for (const incident of incidents.filter(({ kind, faults }) => faults && EDITS_CODE.includes(kind))) {
    const staged = await stage(incident);
    const edits = editsAgainst(staged);
    if (edits.some(({ old }) => !old)) continue;
    const runs = [];
    for (const [arm, { program, midFails }] of Object.entries(ARMS)) {
      const { baseUrl, billed } = await scriptedModel(writer(edits, midFails), { smallestCached: 1024 });
      const [mid, frontier] = [MID, FRONTIER].map((model) => ({ model: `anthropic/${model}`, baseUrl }));
      const { fixed, kind, change, usd } = await staged.fix({ program, models: { mid, frontier }, caps: { turns: 6 } });
      if (!fixed || (kind ?? change.kind) !== 'written') break;
      runs.push({ arm, usd, usages: billed.filter(({ model }) => model === FRONTIER) });
    }
    const isReplayed = runs.length === Object.keys(ARMS).length;
    console.log(`${incident.name}: ${isReplayed ? 'replayed' : `left out, after ${runs.length} arms`}`);
    for (const { arm, usd, usages } of isReplayed ? runs : []) {
      const sum = (weightOf) =>
        usages
          .flatMap((usage) => Object.keys(WEIGHTS).map((name) => (usage[name] ?? 0) * weightOf(name)))
          .reduce((a, b) => a + b, 0);
      table[arm] ??= { incidents: 0, frontierTokens: 0, atTheirPrice: 0, usd: 0 };
      table[arm].incidents++;
      table[arm].frontierTokens += sum(() => 1);
      table[arm].atTheirPrice += Math.round(sum((name) => WEIGHTS[name]));
      table[arm].usd = Number((table[arm].usd + usd).toFixed(4));
    }
  }
  console.table(table);
}
