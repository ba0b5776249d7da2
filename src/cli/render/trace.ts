import type { Step } from '../../investigate/planning/trace.ts';
import { truncate, WIDTH } from './layout.ts';
import { count, cyan, dim, dollars } from './style.ts';

/** One line for each step, with readers set in under the planner. */
export function renderStep({ who, what, text, result, inputTokens = 0, outputTokens = 0, usd }: Step): string {
  const lead = `${who.startsWith('reader') ? '    ' : '  '}${who} `;
  const room = WIDTH - lead.length - what.length - 1;
  if (what === 'turn')
    return dim(
      lead +
        truncate(
          `${text}: ${count(inputTokens)} in, ${count(outputTokens)} out, ${dollars(usd ?? null)}`,
          WIDTH - lead.length,
        ),
    );
  const told = result?.startsWith('Error') ? `${text} → ${result}` : text;
  return `${dim(lead)}${cyan(what)} ${truncate(told.replace(/\s+/g, ' '), room)}`;
}
