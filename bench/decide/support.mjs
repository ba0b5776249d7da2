import { createHash } from 'node:crypto';
import { labelsOf } from '../../dist/decide.js';

/** A number from 0 to 1 that depends on the arguments alone. */
export const draw = (...seed) => createHash('sha256').update(seed.join(' ')).digest().readUInt32BE() / 2 ** 32;

export const shuffled = (items, seed) =>
  items
    .map((item, index) => [draw(seed, index), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);

export const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;
export const round = (value) => Number(value.toPrecision(3));
export const percentile = (values, share) => round(values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]);

/** `probability` on the answer, and the rest spread evenly. */
export const leaning = (labels, answer, probability) =>
  labels.map((label) => (label === String(answer) ? probability : (1 - probability) / (labels.length - 1)));

/** A tier that gives the `[answer, probability]` that `script` has for a state. */
export const scripted = (script, more) => ({
  ...more,
  ask: async ({ state, questions }) => ({
    model: 'scripted',
    answers: questions.map((question) => leaning(labelsOf(question), ...script(state.value))),
  }),
});
