import { totalUsd } from '../../decide/log/entries.ts';
import { clip } from '../../logs/line.ts';
import { safeText } from '../../logs/read/redact.ts';
import type { Call } from '../../models/model.ts';

const TEXT_CHARS = 1500;

export interface Step {
  /** `router`, `planner`, or `reader 1` and so on. */
  who: string;
  /** `brief`, `answer`, `check`, `turn`, or a tool's name. */
  what: string;
  text: string;
  result?: string;
  inputTokens?: number;
  outputTokens?: number;
  usd?: number | null;
}

/** All that happened in one investigation, in order. */
export class Trace {
  readonly steps: Step[];
  readonly #onStep: (step: Step) => void;

  constructor(earlier: Step[], onStep: (step: Step) => void) {
    this.steps = [...earlier];
    this.#onStep = onStep;
  }

  /** Null if a model's price is unknown. A request whose reply was lost is left out. */
  get usd(): number | null {
    return totalUsd(this.steps.filter(({ inputTokens }) => inputTokens !== 0).map(({ usd = 0 }) => ({ usd })));
  }

  add({ text, result, ...rest }: Step): void {
    const kept = (whole: string): string => clip(safeText(whole), TEXT_CHARS);
    const step = { ...rest, text: kept(text), ...(result !== undefined && { result: kept(result) }) };
    this.steps.push(step);
    this.#onStep(step);
  }

  addTurn(who: string, { model, inputTokens, outputTokens, usd, error }: Call): void {
    this.add({ who, what: 'turn', text: error ? `${model}: ${error}` : model, inputTokens, outputTokens, usd });
  }
}
