import { wrapAnsi } from 'fast-wrap-ansi';
import { descriptionOf, labelsOf } from '../../decide/answers.ts';
import type { Decision } from '../../decide/log/entries.ts';
import type { Waiting } from '../../decide/log/waiting.ts';
import { readableState } from '../../decide/state.ts';
import { safeText } from '../../logs/read/redact.ts';
import { WIDTH } from './layout.ts';
import { bold, cyan, dim, percent, plural, yellow } from './style.ts';
import { hang } from './wrap.ts';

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

export function renderOptions(item: Waiting, inFull = false): string[] {
  const { question, probabilities } = item;
  const offer = (key: string, name: string, label: string): string[] => {
    const share = Object.hasOwn(probabilities, label) && percent(probabilities[label] as number);
    const about = [share, question.type !== 'score' && descriptionOf(question, label)].filter(Boolean).join('  ');
    return hang(`  ${cyan(key)} `, `${safeText(name)}  ${dim(safeText(about))}`.trimEnd());
  };
  if (question.type === 'noul') return [...offer('y', 'yes', 'true'), ...offer('n', 'no', 'false')];
  if (question.type === 'score')
    return question.criteria.flatMap((text, level) => offer(String(level), text, String(level)));
  const keys = new Map([...shortcutsOf(item)].map(([key, label]) => [label, key]));
  const labels = labelsOf(question);
  const listed = inFull ? labels : [...keys.keys()];
  const rest = listed.length < labels.length ? [dim(`  or any of ${plural(labels.length, 'option')}, by name`)] : [];
  return [...listed.flatMap((label) => offer(keys.get(label) ?? ' ', label, label)), ...rest];
}

export function renderWaiting(item: Waiting): string[] {
  const state = wrapAnsi(readableState(item.state), WIDTH - 2, { hard: true, trim: false })
    .split('\n')
    .map((line) => `${dim('│')} ${line}`);
  const unseen = state.length - STATE_LINES;
  return [
    ...hang('', bold(safeText(item.question.instructions))),
    ...state.slice(0, STATE_LINES),
    ...(unseen > 0 ? [yellow(`│ and ${plural(unseen, 'more line')}; --json gives all`)] : []),
    ...hang('', dim(safeText(item.why))),
    ...renderOptions(item),
  ];
}
