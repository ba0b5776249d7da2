import type { FixReport } from '../../app/fix/fix.ts';
import { bold, cyan, dim, dollars, green, nextStep, plural, red, yellow } from './style.ts';
import { hang } from './wrap.ts';

const DIFF_LINES = 120;
const PAINT: Record<string, (text: string) => string> = { '+': green, '-': red, '@': cyan };

function diffLines(diff: string): string[] {
  const lines = diff
    .split(/^diff --git a\/(?=.*\n)(.*) b\/.*\n(?:(?!@@|diff |Binary ).*\n)*/m)
    .flatMap((part, at) =>
      at % 2 === 1
        ? [bold(part)]
        : part.split('\n').flatMap((line) => (line ? (PAINT[line.charAt(0)] ?? String)(line) : [])),
    );
  const more = lines.length - DIFF_LINES;
  return more > 0 ? [...lines.slice(0, DIFF_LINES), dim(`and ${plural(more, 'more line')}`)] : lines;
}

export function renderFix({ fixed, why, change, issue, usd, pullRequest }: FixReport): string[] {
  const cost = `Cost    ${dollars(usd)}`;
  if (!change) return ['', `${red(bold('NOT FIXED'))} ${bold(`#${issue}`)}`, ...hang('Why     ', why), cost];
  const label = fixed ? green(bold(change.kind === 'revert' ? 'REVERTED' : 'FIXED')) : yellow(bold('UNVERIFIED'));
  return [
    '',
    `${label} ${bold(`#${issue} ${change.subject}`)}`,
    '',
    ...diffLines(change.diff),
    '',
    ...hang('Change  ', change.account),
    ...hang(fixed ? 'Proof   ' : 'Why     ', why),
    cost,
    `Branch  ${change.branch}`,
    nextStep(pullRequest ?? `git show ${change.branch}`),
  ];
}
