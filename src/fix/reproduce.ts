import type { Trial, Trials } from './trials.ts';

/** A failure that always shows is run a few times all the same, if that is quick: it may be a flake that nobody knows of. */
const [STEADY_RUNS, QUICK_MS] = [3, 20_000];
const [FLAKY_RUNS, FLAKY_FAILURES] = [60, 5];
const UNLUCKY_RUNS = 6;
/** The chance that a flake which was not fixed passes the whole proof. */
const LUCK = 0.002;
const LEAST_FLAKY_PASSES = 10;

export interface Reproduction {
  /** The first run that showed the symptom. */
  failure: Trial | undefined;
  /** Else, one that failed in another way. */
  otherFailure: Trial | undefined;
  runs: number;
  failures: number;
  /** How many runs in a row must pass to show that it is gone. */
  passesNeeded: number;
  isFlaky: boolean;
}

/** The rate is taken lower than it was seen, since a few runs can overstate it. */
function passesToTellFromLuck(failures: number, runs: number): number {
  const rate = (failures - Math.sqrt(failures * (1 - failures / runs)) * 0.9) / (runs + 1);
  return Math.max(LEAST_FLAKY_PASSES, Math.ceil(Math.log(LUCK) / Math.log(1 - Math.max(rate, 0.5 / runs))));
}

/** Runs the failing command until it is plain whether, and how often, it fails. */
export async function reproduce(trials: Trials, commit: string, isKnownFlaky: boolean): Promise<Reproduction> {
  const seen: Pick<Trial, 'outcome'>[] = [];
  const first: Partial<Record<Trial['outcome'], Trial>> = {};
  let isQuick = true;
  const count = (outcome: Trial['outcome']): number => seen.filter((trial) => trial.outcome === outcome).length;
  const isFlaky = (): boolean => isKnownFlaky || (count('same') > 0 && count('same') < seen.length);
  const isPlain = (): boolean => {
    if (isFlaky())
      return count('same') >= FLAKY_FAILURES || seen.length >= FLAKY_RUNS || count('other') >= FLAKY_FAILURES;
    return !isQuick || count('other') > 0 || seen.length >= (count('same') > 0 ? STEADY_RUNS : UNLUCKY_RUNS);
  };
  do {
    const trial = await trials.of(commit);
    seen.push({ outcome: trial.outcome });
    first[trial.outcome] ??= trial;
    isQuick = trial.ms < QUICK_MS;
    if (trial.isSetup) break;
  } while (!isPlain());
  const [failures, runs] = [count('same'), seen.length];
  return {
    failure: first.same,
    otherFailure: first.other,
    runs,
    failures,
    isFlaky: isFlaky(),
    passesNeeded: isFlaky() && failures > 0 ? passesToTellFromLuck(failures, runs) : isQuick ? STEADY_RUNS : 1,
  };
}
