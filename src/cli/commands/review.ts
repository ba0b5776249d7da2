import { currentHistory } from '../../app/decision-history.ts';
import { waitingIn } from '../../decide/log/waiting.ts';
import { embeddingProgress, openCascade } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines, tell } from '../output.ts';
import { renderWaiting } from '../render/decision.ts';
import { dim, nextStep, plural } from '../render/style.ts';
import { converse } from '../review-dialogue.ts';
import { withStore } from '../session.ts';
import { suggester } from '../suggest.ts';

const LISTED = 20;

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
  if (process.stdin.isTTY && process.stdout.isTTY) {
    for (const question of await converse(cascade, waiting)) await cascade.teach(question, [], embeddingProgress());
    return;
  }
  await printLines([
    ...waiting
      .slice(0, LISTED)
      .flatMap((item) => [...renderWaiting(item), nextStep(suggester(flags)('review', item.id, 'ANSWER')), '']),
    dim(`${plural(waiting.length, 'decision')} in all.`),
  ]);
}
