/** The chance that a fitted threshold breaks its bound all the same. */
const RISK = 0.05;

/** One answer of a tier whose truth is known. */
export interface Trial {
  confidence: number;
  wrong: boolean;
}

/** A threshold, with the trials that it accepts. */
export interface Cut {
  threshold: number;
  accepted: number;
  wrong: number;
}

/** The chance of at most `wrong` errors in `count` trials, each wrong with probability `rate`. */
export function chanceOfAtMost(wrong: number, count: number, rate: number): number {
  let logTerm = count * Math.log1p(-rate);
  let sum = 0;
  for (let errors = 0; errors <= wrong; errors++) {
    sum += Math.exp(logTerm);
    logTerm += Math.log(((count - errors) * rate) / ((errors + 1) * (1 - rate)));
  }
  return Math.min(1, sum);
}

/** How many trials with no error it takes to show a bound. */
export const trialsNeeded = (maxError: number, risk = RISK): number =>
  Math.ceil(Math.log(risk) / Math.log1p(-maxError));

/** Every threshold that makes a difference, strictest first. */
export function cutsOf(trials: readonly Trial[]): Cut[] {
  const sorted = trials.toSorted((a, b) => b.confidence - a.confidence);
  let wrong = 0;
  return sorted.flatMap((trial, index) => {
    wrong += Number(trial.wrong);
    return sorted[index + 1]?.confidence === trial.confidence
      ? []
      : [{ threshold: trial.confidence, accepted: index + 1, wrong }];
  });
}

/**
 * Where testing starts, and the share of the risk that each start gets. From one start alone, a single early error
 * would end the walk before it reached the many trials that outweigh it.
 */
function startsFor(count: number, maxError: number): { accepted: number; risk: number }[] {
  const first = trialsNeeded(maxError, RISK / 4);
  if (count * 0.6 < first) return [{ accepted: trialsNeeded(maxError), risk: RISK }];
  return [
    { accepted: first, risk: RISK / 4 },
    { accepted: Math.max(first, count * 0.3), risk: RISK / 4 },
    { accepted: count * 0.6, risk: RISK / 2 },
  ];
}

/**
 * The thresholds whose error is shown to be at most `maxError`, strictest first: Learn then Test, with the fallback
 * procedure. A test that passes hands its risk to the next, and one that fails loses it. So the chance that any of
 * these breaks the bound is at most `RISK`, and one may be picked on any other ground.
 */
export function provenCuts(trials: readonly Trial[], maxError: number): Cut[] {
  const starts = startsFor(trials.length, maxError);
  let risk = 0;
  return cutsOf(trials).filter(({ accepted, wrong }) => {
    while (starts[0] && starts[0].accepted <= accepted) risk += starts.shift()?.risk ?? 0;
    if (risk > 0 && chanceOfAtMost(wrong, accepted, maxError) > risk) risk = 0;
    return risk > 0;
  });
}
