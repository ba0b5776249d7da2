import { z } from 'zod';
import { prose } from '../../investigate/claim.ts';
import { safeText } from '../../logs/read/redact.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Route, Writer } from '../../loop/route.ts';
import { type AgentTool, agentTool, capped, runAgent } from '../../models/agent.ts';
import { ModelFailure } from '../../models/failure.ts';
import type { Call, Model } from '../../models/model.ts';
import type { ChatClient } from '../../models/providers.ts';
import type { Case, Journal } from '../case.ts';
import type { Proof, Prover } from '../proof.ts';
import type { Reproduction } from '../reproduce.ts';
import { briefly } from '../running/runner.ts';
import { gistOf } from '../same-symptom.ts';
import type { Trials } from '../trials.ts';
import { type Brief, briefFor, INSTRUCTIONS } from './brief.ts';
import { Workbench } from './tools.ts';

const WRITERS: Writer[] = ['cheap', 'mid', 'frontier'];
/** A lower tier that needs more than this is not the one for the job. */
const LOWER_TIER_TURNS = 8;
const [LOWER_TIER_FINISHES, TOP_TIER_FINISHES] = [2, 3];
const OUTPUT_TOKENS = 8000;
const FEEDBACK_CHARS = 2000;

export type Writers = Partial<Record<Writer, Model<ChatClient>>>;

export interface Writing {
  subject: Case;
  base: string;
  before: Reproduction;
  trials: Trials;
  prover: Prover;
  loop: Pick<Loop, 'files' | 'route' | 'settle' | 'compactor'>;
  writers: Writers;
  maxTurns: number;
  /** On the clock of `performance.now()`. */
  until: number;
  signal: AbortSignal;
  journal: Journal;
}

export interface Written {
  tree: string;
  proof: Proof;
  subject: string | undefined;
  by: string;
}

/** The tier itself, else the nearest above, else the nearest below. */
function available(writers: Writers, tier: Writer): Writer {
  const at = WRITERS.indexOf(tier);
  return [...WRITERS.slice(at), ...WRITERS.slice(0, at).reverse()].find((each) => writers[each]) as Writer;
}

/** One model's try, in a fresh context. */
class Attempt {
  readonly calls: Call[] = [];
  latest: Written | undefined;
  stoppedBy: ModelFailure | undefined;
  readonly #writing: Writing;
  readonly #bench: Workbench;
  readonly #model: Model<ChatClient>;
  #finishes = 0;

  constructor(writing: Writing, bench: Workbench, model: Model<ChatClient>) {
    this.#writing = writing;
    this.#bench = bench;
    this.#model = model;
  }

  async run({ task, prompt }: Brief, allowed: { turns: number; finishes: number }): Promise<void> {
    const { loop, until, signal, journal, before } = this.#writing;
    const compactor = loop.compactor({ task }, { signal });
    const isOver = ({ standing }: Proof): boolean =>
      standing === 'proven' || (standing === 'doubtful' && !before.failure);
    const tools: Record<string, AgentTool> = {
      ...this.#bench.tools,
      recall_output: agentTool({
        description: 'A tool output that was dropped to save room.',
        input: z.object({ id: z.string() }),
        run: async ({ id }) => compactor.recall(id) ?? 'No such output was dropped.',
      }),
      finish: agentTool({
        description: 'Has the change judged.',
        input: z.object({ subject: prose(200).describe("the commit's subject, imperative and short") }),
        run: async ({ subject }) => {
          const { why, trial } = await this.#judge(subject);
          return `Not accepted. ${why}${trial ? `\n${gistOf(trial.lines, FEEDBACK_CHARS)}` : ''}`;
        },
      }),
    };
    try {
      await runAgent(this.#model, {
        instructions: INSTRUCTIONS,
        prompt,
        tools,
        maxTurns: allowed.turns,
        outputTokens: OUTPUT_TOKENS,
        until,
        signal,
        prepare: async (messages) => (await compactor.prepareStep({ messages })).messages,
        onCall: (call) => this.calls.push(call),
        isDone: () => this.#finishes >= allowed.finishes || (this.latest !== undefined && isOver(this.latest.proof)),
        onTool: (name, input, result) => {
          const about = Object.values(input ?? {}).find((value) => typeof value === 'string');
          if (name !== 'finish')
            journal.note(
              `  ${briefly(`${name} ${about ?? ''}`)}${result.startsWith('Error:') ? `: ${result.slice(7, 400)}` : ''}`,
            );
        },
      });
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ModelFailure)) throw error;
      this.stoppedBy = error;
    }
    // A model that stops in words, or runs out of turns, may still have made the fix.
    if (this.latest?.tree !== (await this.#writing.trials.worktree.staged())) await this.#judge(undefined);
  }

  async #judge(subject: string | undefined): Promise<Proof> {
    const { trials, prover, journal } = this.#writing;
    const tree = await trials.worktree.staged();
    const proof = await prover.proveWritten(tree, this.#bench.hasRunCommands);
    await trials.worktree.show(tree);
    this.#finishes++;
    this.latest = { tree, proof, subject, by: this.#model.name };
    if (proof.standing !== 'proven') journal.note(`  Not accepted. ${proof.why}`);
    return proof;
  }
}

/** Has models write a fix, each on the lowest tier that may manage it. Gives a proven one, or else the last that was doubtful. */
export async function writeFix(writing: Writing): Promise<Written | undefined> {
  const { subject, base, before, trials, loop, writers, journal, signal } = writing;
  const { worktree } = trials;
  const bench = new Workbench(trials);
  await trials.prepare(base);
  const brief = await briefFor(subject, { trials, bench, loop, failure: before.failure, signal });
  const { finding } = subject;
  const isUnderstood = finding.standing === 'verified' || finding.suspects.length > 0;
  const kind = isUnderstood && before.failure && !before.isFlaky ? 'edit' : 'debug';
  const top = available(writers, 'frontier');
  const failed: Writer[] = [];
  let [turns, lessons]: [number, string] = [writing.maxTurns, ''];
  let doubtful: Written | undefined;
  while (turns > 0 && failed.filter((tier) => tier === top).length < 2) {
    const route: Route = await loop.route({ task: brief.task, kind, failed }, { signal });
    if (route.tier === 'ask') break;
    const tier = available(writers, route.tier);
    const model = writers[tier] as Model<ChatClient>;
    journal.note(`${model.name} writes, as the ${tier} tier`);
    const attempt = new Attempt(writing, bench, model);
    const allowed =
      tier === top
        ? { turns, finishes: TOP_TIER_FINISHES }
        : { turns: Math.min(turns, LOWER_TIER_TURNS), finishes: LOWER_TIER_FINISHES };
    const hasWorked = (): boolean => attempt.latest?.proof.standing === (before.failure ? 'proven' : 'doubtful');
    await attempt
      .run({ ...brief, prompt: brief.prompt + lessons }, allowed)
      .finally(() => loop.settle({ ...route, tier }, { worked: hasWorked(), calls: attempt.calls }));
    const { latest, stoppedBy, calls } = attempt;
    if (hasWorked()) return latest;
    if (latest?.proof.standing === 'doubtful') doubtful = latest;
    turns -= Math.max(1, calls.length);
    if (stoppedBy) journal.note(`  It stopped: ${stoppedBy.message}`);
    if (stoppedBy && stoppedBy.kind !== 'unusable' && tier === top) break;
    failed.push(tier);
    const diff = latest && (await worktree.diff(base, latest.tree, '-U0'));
    lessons = diff
      ? `\n\nThis was tried and undone. ${latest.proof.why}\n${capped(safeText(diff), FEEDBACK_CHARS)}`
      : '';
    await trials.prepare(base);
  }
  if (turns <= 0) journal.note(`The cap of ${writing.maxTurns} turns is reached`);
  return doubtful;
}
