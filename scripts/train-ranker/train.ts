import { seededRandom } from '../../src/decide/shuffle.ts';
import type { Ranker } from '../../src/logs/ranking/rank.ts';
import { wordColumns } from '../../src/logs/ranking/words.ts';
import { groupBy } from '../../src/triage/history.ts';
import { boost, type Row } from './boost.ts';
import type { Sample } from './samples.ts';

/** A word that fewer projects print is theirs, and would not carry over to others. */
const MIN_PROJECTS = 6;
const SMOOTHING = 0.3;
const KEPT_ROWS = { wanted: 150, unwanted: 250 };

type Counts = Map<string, [unwanted: number, wanted: number, projects: number]>;

/** How common each term is in a project's wanted and unwanted lines. The root keeps one project from deciding a term. */
function countsOf(samples: Sample[]): Counts {
  const counts: Counts = new Map();
  for (const { terms, isWanted } of samples) {
    const wanted = isWanted.filter(Boolean).length;
    for (const [row, line] of terms.entries()) {
      for (const term of line) {
        const count = counts.get(term) ?? [0, 0, 1];
        count[isWanted[row] ? 1 : 0] += 1 / (isWanted[row] ? wanted : terms.length - wanted) / samples.length;
        counts.set(term, count);
      }
    }
  }
  return new Map([...counts].map(([term, [unwanted, wanted]]) => [term, [Math.sqrt(unwanted), Math.sqrt(wanted), 1]]));
}

function weightIn(all: Counts, term: string, without?: Counts): number | undefined {
  const [unwanted = 0, wanted = 0, projects = 0] = (all.get(term) ?? []).map((count, at) =>
    Math.max(0, count - (without?.get(term)?.[at] ?? 0)),
  );
  return projects >= MIN_PROJECTS
    ? Number(Math.log((wanted + SMOOTHING) / (unwanted + SMOOTHING)).toFixed(2))
    : undefined;
}

/** Each log counts alike however long its label is, and a project with many logs counts less than that many. */
function rowsOf(
  sample: Sample,
  siblings: number,
  weightOf: (term: string) => number | undefined,
  random: () => number,
): Row[] {
  const columns = [...sample.columns, ...wordColumns(sample.terms, sample.indexes, weightOf)];
  const wanted = sample.isWanted.filter(Boolean).length;
  return sample.isWanted.flatMap((isWanted, row) => {
    const kept = Math.min(1, isWanted ? KEPT_ROWS.wanted / wanted : KEPT_ROWS.unwanted / sample.isWanted.length);
    if (random() >= kept) return [];
    const weight = (isWanted ? 10 / Math.max(3, sample.wanted[0]?.length ?? 0) : 0.1) / kept / Math.sqrt(siblings);
    return [{ values: columns.map((column) => column[row] as number), isWanted, weight }];
  });
}

export function train(samples: Sample[]): Ranker {
  const projects = [...groupBy(samples, ({ project }) => project).values()].map((logs) => ({
    logs,
    counts: countsOf(logs),
  }));
  const all: Counts = new Map();
  for (const [term, [unwanted, wanted]] of projects.flatMap(({ counts }) => [...counts])) {
    const sum = all.get(term) ?? [0, 0, 0];
    all.set(term, [sum[0] + unwanted, sum[1] + wanted, sum[2] + 1]);
  }
  const random = seededRandom(1);
  // The trees see each project through the other projects' words, as they will see a user's.
  const rows = projects.flatMap(({ logs, counts }) =>
    logs.flatMap((log) => rowsOf(log, logs.length, (term) => weightIn(all, term, counts), random)),
  );
  const words = [...all.keys()].sort().map((term) => [term, weightIn(all, term)] as const);
  return {
    trees: boost(rows),
    words: Object.fromEntries(words.filter((entry): entry is [string, number] => Boolean(entry[1]))),
  };
}
