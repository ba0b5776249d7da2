import { createInterface } from 'node:readline';
import { currentHistory } from '../../app/decision-history.ts';
import type { Cascade } from '../../decide/cascade.ts';
import { type Waiting, waitingIn } from '../../decide/log/waiting.ts';
import { embeddingProgress, openCascade } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines, tell } from '../output.ts';
import { renderWaiting, shortcutsOf } from '../render/decision.ts';
import { nextStep } from '../render/issue.ts';
import { dim, plural } from '../render/style.ts';
import { withStore } from '../session.ts';
import { suggester } from '../suggest.ts';

const LISTED = 20;

/** Asks about each in turn, until the person stops. */
async function converse(cascade: Cascade, waiting: Waiting[]): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: '> ' });
  const replies = terminal[Symbol.asyncIterator]();
  const answered = new Set<Waiting['question']>();
  const ask = async (item: Waiting): Promise<boolean> => {
    terminal.prompt();
    const { value: reply = '', done } = await replies.next();
    if (done || !reply.trim()) return !done;
    try {
      await cascade.answer(item.id, shortcutsOf(item).get(reply.trim()) ?? reply);
      answered.add(item.question);
      return true;
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      tell(error.message);
      return ask(item);
    }
  };
  await printLines([dim(`${plural(waiting.length, 'decision')}. Enter skips one, and Ctrl-D stops.`)]);
  for (const item of waiting) {
    await printLines(['', ...renderWaiting(item)]);
    if (!(await ask(item))) break;
  }
  terminal.close();
  for (const question of answered) await cascade.teach(question, [], embeddingProgress());
}

export async function run(
  given: { id: string; answer: string } | undefined,
  flags: GlobalFlags & { checks?: boolean },
): Promise<void> {
  const cascade = await openCascade(flags);
  if (given) {
    const answer = await cascade.answer(given.id, given.answer);
    return flags.json ? printJson([{ id: given.id, answer }]) : tell(`Noted: ${answer}`);
  }
  // The data folder is let go before anyone is asked.
  const waiting = await withStore(flags, 'review', async (store) =>
    waitingIn(await currentHistory(store, cascade), flags),
  );
  if (flags.json) return printJson(waiting);
  if (waiting.length === 0)
    return printLines([flags.checks ? 'There is nothing to check.' : 'Nothing waits for a person.']);
  if (process.stdin.isTTY && process.stdout.isTTY) return converse(cascade, waiting);
  await printLines([
    ...waiting
      .slice(0, LISTED)
      .flatMap((item) => [...renderWaiting(item), nextStep(suggester(flags)('review', item.id, 'ANSWER')), '']),
    dim(`${plural(waiting.length, 'decision')} in all.`),
  ]);
}
