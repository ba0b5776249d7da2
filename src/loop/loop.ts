import { Cascade } from '../decide/cascade.ts';
import type { Limits } from '../decide/climb.ts';
import { type CascadeOptions, folderOf } from '../decide/options.ts';
import type { Call } from '../models/model.ts';
import { type Check, consult } from './check/check.ts';
import { type Policy, type PolicySettings, policyOf } from './check/policy.ts';
import { ruleOn } from './check/ruling.ts';
import { type Scratch, type Workspace, workspaceAt } from './check/workspace.ts';
import { type DoneOptions, judgeDone } from './done/done.ts';
import type { Judgement, TestRun } from './done/judge.ts';
import { type RunOptions, runCommand } from './done/run.ts';
import { baseOf } from './done/weakening.ts';
import { type PickedFile, type PickOptions, pickFiles } from './files/pick.ts';
import { logRuling } from './journal.ts';
import { Compactor, type CompactorOptions } from './keep/compactor.ts';
import { keepOrDrop } from './keep/keep.ts';
import type { Sifting } from './keep/sift.ts';
import { PRESET_PRICES, type Route, routeStep, type Step, settleRoute, type WriterPrices } from './route.ts';

export interface LoopOptions extends CascadeOptions {
  /** The folder in which the agent works. By default, the current one. */
  checkout?: string | undefined;
  policy?: PolicySettings | undefined;
  /** The prices of the models that write. By default, those of the `anthropic` preset. */
  writers?: Partial<WriterPrices> | undefined;
}

function requireText(given: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(given))
    if (typeof value !== 'string') throw new TypeError(`${name}: must be text`);
}

/** The five decisions of a coding agent. With no model named, code makes them all. */
export class Loop {
  readonly cascade: Cascade;
  readonly #workspace: Workspace;
  readonly #policy: Policy;
  readonly #prices: WriterPrices;
  readonly #logFolder: string;

  constructor({ checkout = '.', policy, writers, ...options }: LoopOptions = {}) {
    this.cascade = new Cascade(options);
    this.#workspace = workspaceAt(checkout);
    if (!this.#workspace.isFolder(this.#workspace.cwd)) throw new Error(`${checkout}: no such folder`);
    this.#policy = policyOf(policy);
    this.#prices = { ...PRESET_PRICES, ...writers };
    this.#logFolder = folderOf(options);
  }

  /** Which files? Best first. */
  async files(task: string, options: PickOptions = {}): Promise<PickedFile[]> {
    requireText({ task });
    return pickFiles(this.cascade, this.#workspace.cwd, task, options);
  }

  /** Which model? */
  route(step: Step, limits: Limits = {}): Promise<Route> {
    return routeStep(this.cascade, step, this.#prices, limits);
  }

  /** Reports how a routed step went, and bills its calls. */
  settle(route: Route, { worked, calls = [] }: { worked: boolean; calls?: readonly Call[] }): Promise<void> {
    return settleRoute(this.cascade, route, worked, calls);
  }

  /** Safe to run? It never runs the command. */
  async check(command: string, limits: Limits = {}): Promise<Check> {
    requireText({ command });
    const policy = this.#policy;
    const check = await consult(
      this.cascade,
      { command, policy, ruling: ruleOn(command, this.#workspace, policy) },
      limits,
    );
    if (check.settledBy === 'rule') logRuling(this.#logFolder, 'check', { command, why: check.why }, check.verdict);
    return check;
  }

  /** Tells it of files that the agent has made, which it may then delete unasked. A check's `scratch` fits here. */
  remember({ created = [], filled = [] }: Partial<Scratch>): void {
    const workspace = this.#workspace;
    Object.assign(workspace, { created: [...workspace.created, ...created], filled: [...workspace.filled, ...filled] });
  }

  /** Done? It runs a command now, or takes a run that you made after the last edit, such as in a sandbox. */
  async done(
    tests: string | TestRun,
    { onOutput, ...options }: DoneOptions & Pick<RunOptions, 'onOutput'> = {},
  ): Promise<Judgement> {
    requireText(typeof tests === 'object' ? { command: tests.command, output: tests.output } : { command: tests });
    const { cwd, root } = this.#workspace;
    const base = options.base === null ? null : await baseOf(root, options.base);
    const run = typeof tests === 'string' ? await runCommand(tests, { cwd, onOutput, signal: options.signal }) : tests;
    const judgement = await judgeDone(this.cascade, root, run, { ...options, base });
    logRuling(this.#logFolder, 'done', { command: run.command, why: judgement.why }, judgement.reason);
    return judgement;
  }

  /** Keep or drop? It gives the ids of the outputs to keep. */
  async keep(sifting: Sifting, limits: Limits = {}): Promise<Set<string>> {
    requireText({ task: sifting.task });
    for (const { id, call, output } of sifting.outputs) requireText({ id, call, output });
    return keepOrDrop(this.cascade, sifting, limits);
  }

  /** Keep or drop, as `prepareStep` and `tools` for one run of an AI SDK agent. */
  compactor(options: CompactorOptions, limits: Limits = {}): Compactor {
    return new Compactor(options, (sifting) => this.keep(sifting, limits));
  }
}
