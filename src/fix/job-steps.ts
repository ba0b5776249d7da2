import type { Line } from '../logs/line.ts';
import { REDACTED } from '../logs/read/redact.ts';

const GITHUB_STEP = '##[group]Run ';
const ACTION = /^(?:[\w.-]+\/[\w./-]+@\S+|\.\/\.github\/actions\/\S+)$/;
const ECHOED = /^\$ (?!git (?:clone|fetch|checkout) )(.+)/;
const SHORTENED = / # collapsed multi-line command$/;
const AFTER_SCRIPT = /^after_(?:script|failure|success)/;
const MAX_STEPS = 500;
const MAX_SCRIPT_LINES = 200;

/** A shell command that a job ran. */
export interface JobStep {
  script: string;
  /** The number of the line at which it starts. */
  n: number;
  /** What the log says of its variables. */
  env: Record<string, string>;
  /** False if the log hides part of it, or it is an action or in another shell. */
  canRun: boolean;
  hasPipefail: boolean;
  /** Whether a `cd` or `export` lasts into the next. */
  sharesShell: boolean;
}

const isHidden = (text: string): boolean =>
  text.includes('***') || text.includes(REDACTED) || text.includes('[MASKED]');

/** GitHub echoes a script, then its shell and its variables. For an action it echoes the inputs, and no shell. */
function githubStep(n: number, first: string, echo: string[]): JobStep {
  const shellAt = echo.findLastIndex((text) => text.startsWith('shell: '));
  const shell = echo[shellAt] ?? '';
  const script = shellAt > 0 ? echo.slice(0, shellAt).join('\n') : first;
  const variables = echo.slice(shellAt + 1).flatMap((text) => {
    const [, name, value = ''] = /^ {2}([A-Za-z_]\w*): (.*)$/.exec(text) ?? [];
    // A path is one of the runner's.
    return name && !isHidden(value) && !/(?:^|[ :=])\/\w/.test(value) ? [[name, value]] : [];
  });
  const isShell = shellAt >= 0 ? /\b(?:ba)?sh\b/.test(shell) : !ACTION.test(first) && !echo.includes('with:');
  return {
    script,
    n,
    env: Object.fromEntries(variables),
    canRun: isShell && !isHidden(script) && echo.length < MAX_SCRIPT_LINES,
    hasPipefail: shell.includes('pipefail'),
    sharesShell: false,
  };
}

/** Gathers the commands of a job from its lines. */
export class StepReader {
  readonly steps: JobStep[] = [];
  #open: { n: number; first: string; echo: string[] } | undefined;
  #isGitHub = false;

  readonly add = ({ n, kind, step, text }: Line): void => {
    const open = this.#open;
    if (open && kind === 'runner' && !text.startsWith('##[')) {
      if (open.echo.length < MAX_SCRIPT_LINES) open.echo.push(text);
      return;
    }
    if (open) this.steps.push(githubStep(open.n, open.first, open.echo));
    this.#open = undefined;
    if (this.steps.length >= MAX_STEPS) return;
    if (text.startsWith(GITHUB_STEP)) {
      this.#open = { n, first: text.slice(GITHUB_STEP.length), echo: [] };
      this.#isGitHub = true;
    }
    const script = kind === 'command' && !this.#isGitHub && !AFTER_SCRIPT.test(step) && ECHOED.exec(text)?.[1];
    if (!script) return;
    const canRun = !isHidden(script) && !SHORTENED.test(script);
    this.steps.push({ script, n, env: {}, canRun, hasPipefail: true, sharesShell: true });
  };
}
