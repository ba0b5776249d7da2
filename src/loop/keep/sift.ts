import { estimateTokens } from '../../models/prices.ts';
import { namesIn } from '../terms.ts';

/** One tool call and what came back. */
export interface ToolOutput {
  id: string;
  call: string;
  output: string;
}

export interface Sifting {
  task: string;
  /** Oldest first. */
  outputs: readonly ToolOutput[];
  /** How many tokens of output may stay. */
  budget: number;
}

/** The agent has yet to act on the newest output. */
const ALWAYS_KEPT = 1;
/** After this many more calls, an output is worth half as much. */
const HALF_LIFE = 6;
const FOCUS_CALLS = 3;
/** What an output is worth that has nothing in common with the task. */
const BASE_WORTH = 0.05;
/** Below 1, since a file that was read whole is used more than its size would say. */
const SIZE_EXPONENT = 0.7;

/** The share of an output's rare names that the agent is concerned with: by the task, or by its latest calls. */
function relevances({ task, outputs }: Sifting, names: Set<string>[], rarity: (name: string) => number): number[] {
  const focus = new Set(namesIn([task, ...outputs.slice(-FOCUS_CALLS).map(({ call }) => call)].join('\n')));
  const weight = (list: string[]): number => list.reduce((sum, name) => sum + rarity(name), 0);
  return names.map((own) => weight([...own].filter((name) => focus.has(name))) / (weight([...own]) + 1));
}

/**
 * Picks the outputs to keep, each time taking the one that adds most for its tokens. An output adds the names that
 * nothing kept holds yet, so a file that was read twice stays once. `factors` are the models' say on each.
 */
export function sift(sifting: Sifting, factors: readonly number[] = []): Set<string> {
  const { task, outputs } = sifting;
  const names = outputs.map(({ output }) => new Set(namesIn(output)));
  const spread = new Map<string, number>();
  for (const own of names) for (const name of own) spread.set(name, (spread.get(name) ?? 0) + 1);
  const relevance = relevances(sifting, names, (name) => Math.log(1 + outputs.length / (spread.get(name) ?? 1)));
  const open = new Set(
    outputs.map(({ id, output }, at) => {
      const age = outputs.length - 1 - at;
      const worth = ((factors[at] ?? 1) * (BASE_WORTH + (relevance[at] as number))) / (1 + age / HALF_LIFE);
      return { id, age, worth, tokens: estimateTokens(output), fresh: names[at] as Set<string> };
    }),
  );
  const cover = (covered: Iterable<string>): void => {
    for (const name of [...covered]) for (const { fresh } of open) fresh.delete(name);
  };
  cover(new Set(namesIn([task, ...outputs.map(({ call }) => call)].join('\n'))));
  const kept = new Set<string>();
  for (let left = sifting.budget; ; ) {
    const fitting = [...open].filter(({ age, tokens }) => age < ALWAYS_KEPT || tokens <= left);
    const gain = ({ age, worth, fresh, tokens }: (typeof fitting)[number]): number =>
      age < ALWAYS_KEPT ? Number.POSITIVE_INFINITY : (worth * (fresh.size + 1)) / (tokens + 1) ** SIZE_EXPONENT;
    if (fitting.length === 0) return kept;
    const best = fitting.reduce((most, each) => (gain(each) > gain(most) ? each : most));
    kept.add(best.id);
    open.delete(best);
    cover(best.fresh);
    left -= best.tokens;
  }
}
