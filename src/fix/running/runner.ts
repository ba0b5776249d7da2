import { clip } from '../../logs/line.ts';
import { REDACTED, safeText } from '../../logs/read/redact.ts';
import type { TestRun } from '../../loop/done/judge.ts';
import { runCommand } from '../../loop/done/run.ts';
import type { Loop } from '../../loop/loop.ts';
import { quoted } from '../../loop/shell/words.ts';
import { Stop } from '../case.ts';
import type { Command } from '../recipe.ts';
import { environmentIn, type Places, registriesIn, secretsIn, variablesInside } from './environment.ts';
import { sparingVenv } from './prelude.ts';
import type { Sandbox } from './sandbox.ts';
import type { SearchPaths } from './search-paths.ts';

/** A command that may not run. A model is told so and goes on; for the job's own, the fix stops. */
export class Refused extends Stop {}

/** The person who may be there to ask. */
export interface Overseer {
  /** Asks now, and gives nothing if nobody is there. */
  confirm: ((question: string) => Promise<boolean>) | undefined;
  /** Asks now, or leaves it for review. Gives true, or else why not. */
  permit(command: string, why: string): Promise<true | string>;
}

export interface RunnerOptions {
  places: Places;
  searchPaths: SearchPaths;
  sandbox: Sandbox | undefined;
  loop: Pick<Loop, 'check' | 'remember'>;
  overseer: Overseer;
  /** What the user allows every command: hosts, and variables of theirs. */
  hosts: string[];
  variables: string[];
  /** The job's own variables. */
  env: Record<string, string>;
  signal: AbortSignal;
}

export const briefly = (script: string): string => clip(safeText(script).replace(/\n/g, '; '), 100);

/** Checks each command, and runs it in the sandbox. With no sandbox, it asks first. */
export class Runner {
  readonly #options: RunnerOptions;
  readonly #env: Record<string, string>;
  readonly #cleared = new Set<string>();

  constructor(options: RunnerOptions) {
    this.#options = options;
    this.#env = environmentIn(options.places, options.variables);
  }

  /** Past `timeoutMs` it is killed, and has no exit code. */
  async run(command: Command, timeoutMs?: number): Promise<TestRun> {
    const { places, searchPaths, sandbox, hosts, signal, env, variables } = this.#options;
    signal.throwIfAborted();
    await this.#clear(command);
    // The job's variables come from a log, so they are set only inside, where LD_PRELOAD or BASH_ENV can do no harm.
    const ofJob = sandbox ? Object.entries(env).filter(([name]) => !(name in this.#env)) : [];
    const exported = Object.entries(variablesInside(places, this.#env, searchPaths)).map((pair) =>
      quoted(pair.join('=')),
    );
    const assignments = ofJob.map((pair) => quoted(pair.join('=')));
    const scene = [`export ${exported.join(' ')}`, ...sparingVenv(command.script)].join('\n');
    const inner = `env ${assignments.join(' ')} bash -ec ${quoted(command.script)} 2>&1`;
    const reachable = [...hosts, ...(command.needsRegistries ? registriesIn(this.#env) : [])];
    const late = new AbortController();
    const timer = timeoutMs === undefined ? undefined : setTimeout(() => late.abort(), timeoutMs);
    const stop = (): void => late.abort();
    signal.addEventListener('abort', stop);
    try {
      const whole = (await sandbox?.wrap(inner, reachable, scene)) ?? `${scene}\n${inner}`;
      const run = await runCommand(whole, { cwd: places.worktree, env: this.#env, signal: late.signal });
      signal.throwIfAborted();
      // Tools print where they are, which is nowhere that the user or the job knows.
      const placeless = run.output.replaceAll(`${places.worktree}/`, '');
      const output = secretsIn(this.#env, variables).reduce(
        (text, secret) => text.replaceAll(secret, REDACTED),
        placeless,
      );
      return { ...run, command: command.script, output };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
      sandbox?.afterCommand();
    }
  }

  async #clear({ script, isUntrusted }: Command): Promise<void> {
    const { sandbox, loop, overseer, signal } = this.#options;
    if (isUntrusted && !this.#cleared.has(script)) {
      const check = await loop.check(script, { signal });
      if (check.verdict === 'deny') throw new Refused(`"${briefly(script)}" is refused. ${check.why}`);
      // A project's own scripts are unknown to the rules, and are what the sandbox is for.
      const leave = check.verdict === 'allow' || check.isMerelyUnknown || (await overseer.permit(script, check.why));
      if (leave !== true) throw new Refused(`"${briefly(script)}" was not run. ${check.why} ${leave}`);
      loop.remember(check.scratch);
      this.#cleared.add(script);
    }
    if (!sandbox && !(await overseer.confirm?.(`Run this with no sandbox?\n${safeText(script)}`)))
      throw new Refused(`"${briefly(script)}" was not run, as you said.`);
  }
}
