import { labelsOf } from '../../decide/answers.ts';
import type { Decision } from '../../decide/log/entries.ts';
import type { Waiting } from '../../decide/log/waiting.ts';
import { textOf } from '../../decide/state.ts';
import { safeText } from '../../logs/read/redact.ts';
import { hang } from './layout.ts';
import { bold, cyan, dim, percent, plural, yellow } from './style.ts';

const OFFERED = 9;
const STATE_LINES = 40;

export function renderDecision({ answer, confidence, settledBy, suggestion }: Decision, row: number): string {
  const lead = dim(`${String(row).padStart(4)} │ `);
  if (answer !== null) return `${lead}${safeText(String(answer))}  ${dim(`${confidence.toFixed(2)}, ${settledBy}`)}`;
  return (
    lead +
    yellow('for a person') +
    dim(suggestion === undefined ? '' : safeText(`  perhaps ${suggestion}, ${confidence.toFixed(2)}`))
  );
}

/** The keys that stand for a choice's likeliest options. There are none where an option's own name is a digit. */
export function shortcutsOf({ question, probabilities }: Waiting): Map<string, string> {
  const labels = labelsOf(question);
  if (question.type !== 'choice' || labels.some((label) => /^\d$/.test(label))) return new Map();
  const likeliest = [...new Set([...Object.keys(probabilities), ...labels])].slice(0, OFFERED);
  return new Map(likeliest.map((label, index) => [String(index + 1), label]));
}

function offers(item: Waiting): string[] {
  const { question, probabilities } = item;
  const offer = (key: string, text: string, label: string): string =>
    `  ${cyan(key)} ${safeText(text)} ${dim(Object.hasOwn(probabilities, label) ? percent(probabilities[label] as number) : '')}`.trimEnd();
  if (question.type === 'noul') return [offer('y', 'yes', 'true'), offer('n', 'no', 'false')];
  if (question.type === 'score')
    return question.criteria.map((text, level) => offer(String(level), text, String(level)));
  const shortcuts = [...shortcutsOf(item)].map(([key, label]) => offer(key, label, label));
  const unlisted = labelsOf(question).length - shortcuts.length;
  return unlisted > 0
    ? [...shortcuts, dim(`  or any of ${plural(labelsOf(question).length, 'option')}, by name`)]
    : shortcuts;
}

export function renderWaiting(item: Waiting): string[] {
  // A carriage return or an escape in a state would hide part of what a person is asked to allow.
  const shown = textOf(item.state).replace(/[^\P{C}\n]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
  const state = hang('  ', shown).map((line) => dim('│') + line.slice(1));
  const unseen = state.length - STATE_LINES;
  return [
    ...hang('', bold(safeText(item.question.instructions))),
    ...state.slice(0, STATE_LINES),
    ...(unseen > 0 ? [yellow(`│ and ${plural(unseen, 'more line')}; --json gives all`)] : []),
    ...hang('', dim(safeText(item.why))),
    ...offers(item),
  ];
}
