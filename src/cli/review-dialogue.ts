import { createInterface } from 'node:readline';
import { labelsOf } from '../decide/answers.ts';
import type { Cascade } from '../decide/cascade.ts';
import type { Waiting } from '../decide/log/waiting.ts';
import type { Question } from '../decide/question.ts';
import { safeText } from '../logs/read/redact.ts';
import { printLines, tell } from './output.ts';
import { renderOptions, renderWaiting, shortcutsOf } from './render/decision.ts';
import { dim, green, plural } from './render/style.ts';

const optionsStarting = (item: Waiting | undefined, start: string): string[] =>
  item?.question.type === 'choice'
    ? labelsOf(item.question).filter((label) => label.toLowerCase().startsWith(start.toLowerCase()))
    : [];

function meantBy(item: Waiting, reply: string): string {
  const [only, another] = optionsStarting(item, reply);
  return shortcutsOf(item).get(reply) ?? (only !== undefined && another === undefined ? only : reply);
}

/** Asks about each decision in turn, until the person stops. Gives the questions that got an answer. */
export async function converse(cascade: Cascade, waiting: Waiting[]): Promise<Question[]> {
  let at = 0;
  const completer = (start: string): [string[], string] => [optionsStarting(waiting[at], start), start];
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: '> ', completer });
  const answered = new Set<Waiting>();
  const turnTo = async (next: number): Promise<void> => {
    at = Math.max(0, next);
    const item = waiting[at];
    if (item) await printLines(['', dim(`${at + 1} of ${waiting.length}`), ...renderWaiting(item)]);
  };
  async function hear(item: Waiting, reply: string): Promise<void> {
    if (reply === '?') return printLines(renderOptions(item, true));
    if (reply === '' || reply === '<') return turnTo(at + (reply ? -1 : 1));
    try {
      const answer = await cascade.answer(item, meantBy(item, reply));
      answered.add(item);
      await printLines([green(`Noted: ${safeText(String(answer))}`)]);
      await turnTo(at + 1);
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      tell(`${safeText(error.message)}. ? lists the answers.`);
    }
  }
  const replies = terminal[Symbol.asyncIterator]();
  await printLines([dim('Enter skips, < goes back, ? lists the answers, Tab completes, Ctrl-D stops.')]);
  await turnTo(0);
  for (let item = waiting[at]; item; item = waiting[at]) {
    terminal.prompt();
    const { value, done } = await replies.next();
    if (done) break;
    await hear(item, value.trim());
  }
  terminal.close();
  await printLines(['', `${plural(answered.size, 'answer')} noted, ${waiting.length - answered.size} left.`]);
  return [...new Set([...answered].map(({ question }) => question))];
}
