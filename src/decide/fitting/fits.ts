import { randomUUID } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { Head } from '../local/head.ts';
import { localModel } from '../local/learn.ts';
import type { Stakes } from '../question.ts';
import type { TierName } from '../tiers/tier.ts';
import { type Evidence, thresholdFor } from './threshold.ts';

/** All that has been learnt about one question. It can be made again from the log. */
export interface Learnt {
  evidence: Evidence[];
  head?: Head | undefined;
  /** How many examples the local tier had. */
  examples: number;
}

export class Fit {
  readonly learnt: Learnt;
  readonly #thresholds = new Map<string, number | null>();

  constructor(learnt: Learnt = { evidence: [], examples: 0 }) {
    this.learnt = learnt;
  }

  localThreshold(stakes: Stakes): number | null {
    const { head } = this.learnt;
    return head ? this.threshold(stakes, 'local', localModel(head.embedder), false) : null;
  }

  /** Evidence is stored, and not thresholds, so that one question can be asked at any stakes. */
  threshold(stakes: Stakes, tier: TierName, model: string, isTop: boolean): number | null {
    const { action, minConfidence, maxError, wrongUsd, escalateUsd } = stakes;
    const key = [tier, model, isTop, action, minConfidence, maxError, wrongUsd, escalateUsd].join('\n');
    if (!this.#thresholds.has(key)) {
      const evidence = this.learnt.evidence.find((known) => known.tier === tier && known.model === model);
      this.#thresholds.set(key, thresholdFor(stakes, evidence ?? { tier, model, trials: [] }, isTop).threshold);
    }
    return this.#thresholds.get(key) ?? null;
  }
}

/** A file for each question. A running process takes up a fit as soon as another has saved it. */
export class Fits {
  readonly #folder: string;
  readonly #loaded = new Map<string, { version: string; fit: Fit }>();

  constructor(folder: string) {
    this.#folder = join(folder, 'fits');
  }

  of(question: string): Fit {
    const path = join(this.#folder, question);
    const stats = statSync(path, { throwIfNoEntry: false });
    const version = `${stats?.ino} ${stats?.mtimeMs}`;
    const loaded = this.#loaded.get(question);
    if (loaded?.version === version) return loaded.fit;
    const fit = new Fit(stats && parse(path));
    this.#loaded.set(question, { version, fit });
    return fit;
  }

  async save(question: string, learnt: Learnt): Promise<void> {
    const partial = join(this.#folder, `${question}.${randomUUID()}`);
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    await writeFile(partial, serialize(learnt), { mode: 0o600, flush: true });
    await rename(partial, join(this.#folder, question));
  }
}

function parse(path: string): Learnt {
  try {
    return deserialize(readFileSync(path));
  } catch (cause) {
    throw new Error(`${path} is damaged. Calibrating makes it again.`, { cause });
  }
}
