import { type Explanation, explain } from '../../app/explain.ts';
import { withoutTag } from '../../logs/line.ts';
import { bare } from '../../logs/structure/bare.ts';
import { statesError } from '../../logs/structure/signals.ts';
import { failedTest } from '../../logs/structure/test-formats.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines, reportProblem, tell } from '../output.ts';
import { bold, dim, red } from '../render/style.ts';

/** Blank lines aren't quoted, so a step of up to this many lines needs no mark. */
const UNMARKED_GAP = 3;

function render({ lines }: Explanation): string[] {
  const digits = String(lines.at(-1)?.n ?? '').length;
  return lines.flatMap(({ n, text }, index) => {
    const said = bare(text).text.trim();
    const paint = statesError(said) || failedTest(said) ? red : String;
    const gap = n - (lines[index - 1]?.n ?? n) > UNMARKED_GAP ? [dim(`${' '.repeat(digits)} ┆`)] : [];
    return [...gap, dim(`${String(n || '').padStart(digits)} │ `) + paint(withoutTag(text))];
  });
}

export async function run(
  sources: string[],
  flags: GlobalFlags & { budget: number; passing?: string[] },
): Promise<void> {
  let isFirst = true;
  for await (const explanation of explain({
    sources,
    passing: flags.passing ?? [],
    budget: flags.budget,
    onProblem: reportProblem,
  })) {
    const { log, status, cutShort } = explanation;
    const name = log === '-' ? 'stdin' : log;
    if (cutShort) tell(`${name}: the log is cut short, so the cause may be missing`);
    if (flags.json) await printJson([explanation]);
    else {
      const heading = sources.length > 1 || log !== sources[0] ? [...(isFirst ? [] : ['']), bold(name)] : [];
      await printLines([...heading, ...(status === 'passed' ? ['This job passed.'] : render(explanation))]);
    }
    isFirst = false;
  }
}
