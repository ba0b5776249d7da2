import type { Line } from '../line.ts';

/** Indexes into a job's lines, both ends included. */
export interface Span {
  first: number;
  last: number;
}

const isFailure = (line: Line): boolean => line.kind === 'exit' || line.kind === 'error';

/** GitLab and Jenkins report a failure after their clean-up, so the step's own lines may lie further up. */
function endOfStep(lines: readonly Line[], report: number, floor: number): number {
  const { step } = lines[report] as Line;
  for (let at = report - 1; at >= floor; at--) if (lines[at]?.step === step) return at;
  return report;
}

function startOfStep(lines: readonly Line[], end: number, floor: number): number {
  const { step } = lines[end] as Line;
  let first = end;
  while (first > floor && lines[first]?.kind !== 'command' && lines[first - 1]?.step === step) first--;
  return first;
}

/** The stretches of output that the CI system blames. Where it blames none, that is the whole log. */
export function failingSpans(lines: readonly Line[]): Span[] {
  const spans: Span[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as Line;
    if (!isFailure(line)) continue;
    const floor = (spans.at(-1)?.last ?? -1) + 1;
    const end = line.step ? endOfStep(lines, at, floor) : at;
    if (end < at - 1) spans.push({ first: startOfStep(lines, end, floor), last: end }, { first: at, last: at });
    else spans.push({ first: line.step ? startOfStep(lines, at, floor) : floor, last: at });
    // An error that the CI system marked is not the end of its step: the detail follows.
    const span = spans.at(-1) as Span;
    const continues = (next: Line | undefined): boolean => next?.step === line.step && next.kind !== 'command';
    while (lines[span.last]?.kind !== 'exit' && continues(lines[span.last + 1])) span.last++;
    at = span.last;
  }
  return spans.length > 0 || lines.length === 0 ? spans : [{ first: 0, last: lines.length - 1 }];
}
