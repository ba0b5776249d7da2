import { type Line, quote } from '../line.ts';
import { mask } from '../mask.ts';
import type { Block } from '../structure/blocks.ts';
import { isDump } from '../structure/signals.ts';
import { essenceOf, said } from './essence.ts';
import { testSymptom } from './from-test.ts';
import { makeSymptom, type Symptom } from './symptom.ts';
import { titleOfError } from './titles.ts';

/** Errors that say nothing of where they struck, so the step is all that tells two apart. */
const PLACELESS =
  /exceeded the maximum (?:execution time|time limit)|has timed out after|No output has been received|execution took longer|max run time|^Killed$|^Segmentation fault|^curl: \(22\)/;

export function blockSymptom(block: Block, lines: readonly Line[]): Symptom {
  const headLine = lines[block.head] as Line;
  const { step } = headLine;
  const above = block.above ? lines.slice(block.above.first, block.above.last + 1) : [];
  const body = lines
    .slice(block.first + (block.nameLines ? block.nameLines + 1 : 0), block.last + 1)
    .filter((line) => line !== headLine && !isDump(line));
  const head = said(headLine);
  if (block.test) {
    // A one-line report has its message after the name.
    const message = / - (.+)| \| \S+ \| (.+)/.exec(/^(?:FAILED|ERROR|TEST-)/.test(head.said) ? head.said : '');
    const symptom = testSymptom({ name: block.test, step, head: headLine, body: [...above, ...body] });
    const reason = message?.[1] ?? message?.[2];
    return reason
      ? makeSymptom({ ...symptom, title: `${block.test}: ${reason}`, text: `${symptom.text}\n${mask(reason)}` })
      : symptom;
  }
  const file = above[0] && said(above[0]);
  const { message, frames } = essenceOf(body);
  const parts = [...(file ? [file] : []), head, ...message, ...frames];
  const place = PLACELESS.test(head.said) ? [`in step ${step}`] : [];
  return makeSymptom({
    kind: block.signal === 'error' || block.signal === 'logged' ? 'error' : 'hint',
    title: titleOfError(head, file, message),
    text: [...parts.map((line) => line.said), ...place].map(mask).join('\n'),
    step,
    lines: parts.sort((a, b) => a.n - b.n).map(quote),
  });
}
