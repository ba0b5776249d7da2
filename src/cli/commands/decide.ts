import { decideRows, type Rows, teachRows } from '../../app/decide.ts';
import { readQuestion } from '../../app/question-file.ts';
import type { Decision } from '../../decide/log/entries.ts';
import { embeddingProgress, listener, openCascade } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines, reportProblem, showStatus, tell } from '../output.ts';
import { renderCalibration } from '../render/calibration.ts';
import { renderDecision } from '../render/decision.ts';
import { plural } from '../render/style.ts';
import { suggester } from '../suggest.ts';

interface Flags extends GlobalFlags {
  question: string;
}

async function rowsOf(flags: Flags): Promise<Rows> {
  const question = await readQuestion(flags.question, listener().onNotice);
  if (process.stdin.isTTY) tell('Type a line of JSON for each state. Ctrl-D ends.');
  return { question, input: process.stdin, onProblem: reportProblem };
}

export async function decide(flags: Flags & { shadow?: boolean; timeout?: number }): Promise<void> {
  const [rows, cascade] = [await rowsOf(flags), await openCascade(flags)];
  const troubled = new Set<string>();
  let waiting = 0;
  const onDecision = (decision: Decision, row: number): Promise<void> => {
    for (const { tier, error } of decision.attempts) {
      if (!error || tier === 'local' || troubled.has(tier)) continue;
      troubled.add(tier);
      tell(`culprit: the ${tier} tier gave no answer for row ${row}: ${error}`);
    }
    if (decision.answer === null) waiting++;
    const { id, answer, confidence, settledBy, ...rest } = decision;
    return flags.json
      ? printJson([{ answer, confidence, settledBy, row, id, ...rest }])
      : printLines([renderDecision(decision, row)]);
  };
  await decideRows(cascade, { ...rows, shadow: flags.shadow, timeoutMs: flags.timeout, onDecision });
  if (flags.shadow) tell(`For the comparison: ${suggester(flags)('calibrate')}`);
  else if (waiting > 0)
    tell(`${plural(waiting, 'row waits', 'rows wait')} for a person: ${suggester(flags)('review')}`);
}

export async function teach(flags: Flags): Promise<void> {
  const calibration = await teachRows(await openCascade(flags), await rowsOf(flags), embeddingProgress());
  showStatus('');
  await (flags.json ? printJson([calibration]) : printLines(renderCalibration(calibration)));
}
