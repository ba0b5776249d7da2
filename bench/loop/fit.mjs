import { sum } from './support.mjs';

const [ROUNDS, RATE, SHRINKAGE] = [1500, 1, 0.01];

/** Softmax regression over each task's shortlist, drawn towards a weight of 1 for evidence and -3 for tests and prose. */
export function fitWeights(tasks) {
  const names = Object.keys(tasks[0].candidates[0].signals);
  const prior = names.map((name) => (['test', 'notCode'].includes(name) ? -3 : 1));
  const lists = tasks.map(({ candidates, rank }) => ({
    rank,
    rows: candidates.map(({ signals }) => Object.values(signals)),
  }));
  const weights = [...prior];
  for (let round = 0; round < ROUNDS; round++) {
    const slope = weights.map((weight, at) => SHRINKAGE * (prior[at] - weight));
    for (const { rank, rows } of lists) {
      const odds = rows.map((row) => Math.exp(sum(row.map((value, at) => value * weights[at]))));
      const total = sum(odds);
      for (const [place, row] of rows.entries())
        for (const [at, value] of row.entries())
          slope[at] += ((Number(place === rank) - odds[place] / total) * value) / lists.length;
    }
    for (const at of weights.keys()) weights[at] += RATE * slope[at];
  }
  return Object.fromEntries(names.map((name, at) => [name, Number(weights[at].toFixed(1))]));
}
