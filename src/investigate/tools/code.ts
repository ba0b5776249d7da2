import { z } from 'zod';
import { BadInput } from '../../logs/bad-input.ts';
import { clip, QUOTED_LINE_CHARS } from '../../logs/line.ts';
import { GitReader } from '../../sources/git-reader.ts';
import { type Scope, tool } from './scope.ts';

const FILE_LINES = 150;

const text = z.string().min(1).max(500);
const at = text.default('HEAD').describe('a commit');
const line = z
  .int()
  .min(1)
  .max(2 ** 30);

async function gitOf(scope: Scope): Promise<GitReader> {
  const checkout = await scope.checkout();
  if (!checkout) throw new BadInput('there is no checkout of this repository');
  return new GitReader(checkout);
}

const shown = (output: string): string =>
  output.replace(/^.{400,}$/gm, (long) => clip(long, QUOTED_LINE_CHARS)) || 'Nothing found.';

export const CODE_TOOLS = {
  git_log: tool({
    description: 'The latest 50 commits after `from` up to `to`, with their files.',
    input: z.object({ from: text.optional(), to: at, path: text.optional() }),
    run: async (range, scope) => shown(await (await gitOf(scope)).log(range)),
  }),
  git_diff: tool({
    description: 'What the commit `to` changed, or all that changed since `from`.',
    input: z.object({ from: text.optional(), to: text, path: text.optional() }),
    run: async (range, scope) => shown(await (await gitOf(scope)).diff(range)),
  }),
  git_blame: tool({
    description: 'The commit that last changed each of these lines.',
    input: z.object({ path: text, from: line, to: line, at }),
    run: async (place, scope) => shown(await (await gitOf(scope)).blame(place)),
  }),
  read_file: tool({
    description: `${FILE_LINES} lines of a committed file, or a folder's names.`,
    input: z.object({ path: text, from: line.default(1), at }),
    async run({ path, from, at: commit }, scope) {
      const lines = (await (await gitOf(scope)).read(commit, path)).split('\n');
      const rows = lines.slice(from - 1, from - 1 + FILE_LINES).map((row, index) => `${from + index} ${row}`);
      return shown(
        [...rows, ...(lines.length >= from + FILE_LINES ? [`[cut: it has ${lines.length} lines]`] : [])].join('\n'),
      );
    },
  }),
  search_code: tool({
    description: 'The lines of committed files that hold this exact text.',
    input: z.object({ text, path: text.optional(), at }),
    run: async (wanted, scope) => shown(await (await gitOf(scope)).search(wanted)),
  }),
};
