import { agree } from '../answers.ts';
import type { Case } from '../log/cases.ts';
import { totalUsd } from '../log/entries.ts';
import type { Stakes } from '../question.ts';
import { provenCuts } from './bound.ts';
import { DEFAULT_MAX_ERROR, floorOf } from './threshold.ts';

const BANDS = [0.99, 0.9, 0.7, 0.5, 0];

export interface ShadowReport {
  cases: number;
  /** How often the cascade's answer, or else its suggestion, was the old path's. Surest first. */
  bands: { from: number; cases: number; agreed: number }[];
  /** What could be handed over with disagreement proven to be within the bound. */
  handOver: {
    minConfidence: number;
    share: number;
    disagreement: number;
    /** The share of the old path's bill saved, after paying for the cascade. Null if a cost is unknown. */
    saving: number | null;
  } | null;
}

export function shadowReport(stakes: Stakes, cases: readonly Case[]): ShadowReport | null {
  const compared = cases.flatMap(({ decision, label }) => {
    // It knows a state that it was told the answer to, which says nothing of the next one.
    if (!decision?.shadow || (label && label.time < decision.time)) return [];
    const { answer, suggestion, confidence, usd, shadow } = decision;
    const guess = answer ?? suggestion;
    const wrong = guess === undefined || !agree(guess, shadow.answer);
    return [{ confidence, wrong, usd, isSettled: answer !== null, old: { usd: shadow.usd ?? null } }];
  });
  if (compared.length === 0) return null;
  const bands = BANDS.map((from, index) => {
    const within = compared.filter(({ confidence }) => confidence >= from && confidence < (BANDS[index - 1] ?? 2));
    return { from, cases: within.length, agreed: within.filter(({ wrong }) => !wrong).length };
  });
  const settled = compared.filter(({ isSettled, confidence }) => isSettled && confidence >= floorOf(stakes));
  const cut = provenCuts(settled, stakes.maxError ?? DEFAULT_MAX_ERROR).at(-1);
  if (!cut) return { cases: compared.length, bands, handOver: null };
  const oldBill = totalUsd(compared.map(({ old }) => old));
  const spared = totalUsd(settled.filter(({ confidence }) => confidence >= cut.threshold).map(({ old }) => old));
  const spent = totalUsd(compared);
  const saving = oldBill && spared !== null && spent !== null ? (spared - spent) / oldBill : null;
  const share = cut.accepted / compared.length;
  return {
    cases: compared.length,
    bands,
    handOver: { minConfidence: cut.threshold, share, disagreement: cut.wrong / cut.accepted, saving },
  };
}
