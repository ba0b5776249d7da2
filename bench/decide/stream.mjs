import { mean, percentile, round, scripted } from './support.mjs';

const SCORED = 2000;

/** Starts with nothing and learns as it goes, on default settings. The true labels stand in for the upper tier. */
export async function stream({ question, rowsOf, cascadeWith }) {
  const items = rowsOf('banking77-stream.jsonl');
  const golds = new Map(items.map(({ state, gold }) => [state, gold]));
  const cascade = cascadeWith({ frontier: scripted((state) => [golds.get(state), 1], { teaches: true }) });
  const asked = { ...question, maxError: 0.05 };
  const all = [];
  for (const { state, gold } of items) {
    const { attempts, ms } = await cascade.decide(state, asked);
    const [{ tier, accepted, answer }] = attempts;
    all.push({ isSure: tier === 'local' && accepted, isAlone: attempts.length === 1, wrong: answer !== gold, ms });
    await cascade.idle();
  }
  const last = all.slice(-SCORED);
  const sure = last.filter(({ isSure }) => isSure);
  const alone = sure.filter(({ isAlone }) => isAlone);
  return {
    settledLocally: alone.length / SCORED,
    withAudited: sure.length / SCORED,
    error: round(mean(sure.map(({ wrong }) => wrong))),
    medianMs: percentile(
      alone.map(({ ms }) => ms),
      0.5,
    ),
    p95Ms: percentile(
      alone.map(({ ms }) => ms),
      0.95,
    ),
    byThousand: Array.from({ length: 10 }, (_, at) =>
      mean(all.slice(at * 1000, (at + 1) * 1000).map(({ isSure, isAlone }) => isSure && isAlone)),
    ),
  };
}
