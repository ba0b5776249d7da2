import { isUtf8 } from 'node:buffer';
import { lstat, mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import { BadInput } from '../../logs/bad-input.ts';
import { REDACTED, redactText, safeText } from '../../logs/read/redact.ts';
import { realPath } from '../../loop/check/workspace.ts';
import { type AgentTool, agentTool } from '../../models/agent.ts';
import { Stop } from '../case.ts';
import { gistOf, linesOf } from '../same-symptom.ts';
import type { Trials } from '../trials.ts';

const MAX_FILE_BYTES = 2 ** 20;
const OUTPUT_CHARS = 6000;

const path = z
  .string()
  .min(1)
  .max(1000)
  .regex(/^[^\0]+$/)
  .describe("from the project's root");

/** A model's hands. These run outside the sandbox, so each path is held to the worktree, links followed. */
export class Workbench {
  /** Whether it has run anything, and so could have changed what git doesn't see. */
  hasRunCommands = false;
  readonly #trials: Trials;
  readonly #root: string;

  constructor(trials: Trials) {
    this.#trials = trials;
    this.#root = trials.worktree.places.worktree;
  }

  /** A file's lines from `from` on, redacted, within `chars`. */
  async read(given: string, from = 1, chars = OUTPUT_CHARS): Promise<string> {
    const lines = redactText(await this.#text(given)).split('\n');
    let [end, left] = [from - 1, chars];
    for (; end < lines.length && left > 0; end++) left -= (lines[end] as string).length + 1;
    const rest = end < lines.length ? `\n[lines ${from} to ${end} of ${lines.length}]` : '';
    return lines.slice(from - 1, end).join('\n') + rest;
  }

  get tools(): Record<string, AgentTool> {
    const tools = {
      read_file: agentTool({
        description: 'A file, from a line on.',
        input: z.object({ path, from: z.int().min(1).optional() }),
        run: (given) => this.read(given.path, given.from),
      }),
      search: agentTool({
        description: "The project's lines that hold this text.",
        input: z.object({
          text: z
            .string()
            .min(2)
            .max(300)
            .regex(/^[^\0]+$/),
        }),
        run: async ({ text }) =>
          safeText(
            (await this.#trials.worktree.git.maybe(
              'grep',
              '--cached',
              '--no-color',
              '--no-textconv',
              '-InF',
              '-e',
              text,
            )) ?? 'No line has it.',
          ),
      }),
      edit_file: agentTool({
        description: 'Replaces text that stands exactly once in a file. With no `old`, writes the whole file.',
        input: z.object({ path, old: z.string().optional(), new: z.string().max(MAX_FILE_BYTES) }),
        run: (given) => this.#edit(given.path, given.old, given.new),
      }),
      run: agentTool({
        description:
          'Runs a shell command in a sandbox with no network. What it does to existing files is kept; files that it makes are not.',
        input: z.object({
          command: z
            .string()
            .min(1)
            .max(10_000)
            .regex(/^[^\0]+$/),
        }),
        run: ({ command }) => this.#run(command),
      }),
    };
    const explained = (error: NodeJS.ErrnoException): string => {
      if (!(error instanceof BadInput || error instanceof Stop || error.syscall)) throw error;
      return `Error: ${safeText(error.message.replaceAll(`${this.#root}/`, ''))}`;
    };
    return Object.fromEntries(
      Object.entries(tools).map(([name, tool]) => [
        name,
        { ...tool, run: (input: unknown) => tool.run(input).catch(explained) },
      ]),
    );
  }

  async #inside(given: string): Promise<{ whole: string; own: string }> {
    const whole = realPath(resolve(this.#root, given));
    const own = relative(this.#root, whole);
    // A link to nothing resolves to itself, and writing to it would make its target.
    const isDangling = await lstat(whole).then(
      (stats) => stats.isSymbolicLink(),
      () => false,
    );
    if (own === '' || isDangling || own.split(sep).some((part) => part === '..' || part.toLowerCase() === '.git'))
      throw new BadInput(`${given} is outside the project.`);
    return { whole, own };
  }

  async #text(given: string): Promise<string> {
    const { whole } = await this.#inside(given);
    const stats = await stat(whole);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new BadInput(`${given} is a folder, or over 1 MiB.`);
    const bytes = await readFile(whole);
    if (!isUtf8(bytes)) throw new BadInput(`${given} is not UTF-8 text.`);
    return bytes.toString();
  }

  async #edit(given: string, old: string | undefined, text: string): Promise<string> {
    const { git, submodules } = this.#trials.worktree;
    const { whole, own } = await this.#inside(given);
    if (text.includes(REDACTED)) throw new BadInput(`${REDACTED} stands for a secret. Edit around it.`);
    if (submodules.paths.some((folder) => `${own}/`.startsWith(`${folder}/`)))
      throw new BadInput(`${given} is in a submodule, so it can't be part of a fix.`);
    let next = text;
    if (old) {
      const before = await this.#text(given);
      const spelt = (part: string): string => (before.includes('\r\n') ? part.replace(/\r?\n/g, '\r\n') : part);
      const parts = before.split(spelt(old));
      if (parts.length !== 2) throw new BadInput(`That text stands ${parts.length - 1} times in ${given}, not once.`);
      next = parts.join(spelt(text));
    }
    if (await git.maybe('--no-literal-pathspecs', 'check-ignore', '--', `./${own}`))
      throw new BadInput(`git ignores ${given}, so it can't be part of a fix.`);
    await mkdir(dirname(whole), { recursive: true });
    await writeFile(whole, next);
    await git('add', '--', own);
    return 'Done.';
  }

  async #run(script: string): Promise<string> {
    const { worktree, runner, timeoutMs } = this.#trials;
    this.hasRunCommands = true;
    const { output, exitCode } = await worktree.capture(() =>
      runner.run({ script, isUntrusted: true, needsRegistries: false }, timeoutMs),
    );
    const shown =
      output.length > OUTPUT_CHARS && exitCode !== 0 ? gistOf(await linesOf(output), OUTPUT_CHARS) : safeText(output);
    return `${exitCode === null ? 'It took too long, and was stopped.' : `Exit status ${exitCode}.`}\n${shown}`;
  }
}
