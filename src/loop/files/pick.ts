import type { Cascade } from '../../decide/cascade.ts';
import type { Limits } from '../../decide/climb.ts';
import { score } from '../../decide/question.ts';
import { redactText } from '../../logs/read/redact.ts';
import { abridged, factorsByModel } from '../judged.ts';
import { asShares, searchFiles } from './search.ts';

const JUDGED = 12;
const [TASK_CHARS, SNIPPET_CHARS] = [3000, 2000];

const RELEVANCE = score(
  'Must the file at `path`, of which `snippet` is a part, be changed to do the `task`?',
  [
    'It has nothing to do with the task',
    'It is related, but the change probably lies elsewhere',
    'The change is probably in this file',
  ],
  { name: 'files' },
);

export interface PickedFile {
  path: string;
  /** From 0 to 1: its share of the evidence. */
  score: number;
  /** Where its best snippet starts. */
  line: number;
}

export interface PickOptions extends Limits {
  top?: number | undefined;
  maxFiles?: number | undefined;
}

export async function pickFiles(
  cascade: Cascade,
  folder: string,
  task: string,
  { top = 5, maxFiles, ...limits }: PickOptions,
): Promise<PickedFile[]> {
  const candidates = await searchFiles(folder, task, { maxFiles });
  const brief = abridged(redactText(task), TASK_CHARS);
  const states = candidates
    .slice(0, JUDGED)
    .map(({ path, snippet }) => ({ task: brief, path, snippet: abridged(redactText(snippet), SNIPPET_CHARS) }));
  const factors = await factorsByModel(cascade, RELEVANCE, states, { role: 'files', ...limits });
  return asShares(candidates.map((candidate, at) => ({ ...candidate, score: candidate.score * (factors[at] ?? 1) })))
    .slice(0, top)
    .map(({ path, score, line }) => ({ path, score: Number(score.toPrecision(3)), line }));
}
