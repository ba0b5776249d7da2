import { join } from 'node:path';
import { type DecisionEntry, decisionId, now } from '../decide/log/entries.ts';
import { redactText } from '../logs/read/redact.ts';
import { LineFile, today } from '../models/line-file.ts';

const STATE_CHARS = 2000;

export type Topic = 'check' | 'done' | 'hook';

/**
 * Appends what a rule decided to the decision log. Such a decision has no threshold to fit, so it is filed under its
 * topic and not under a hash of a question, which spares the hook the start-up of node:crypto.
 */
export function logRuling(folder: string, topic: Topic, about: Record<string, string>, answer: string): void {
  const time = now();
  const state = Object.entries(about).map(([name, text]) => [
    name,
    redactText(text).slice(0, STATE_CHARS).toWellFormed(),
  ]);
  const entry: DecisionEntry = {
    kind: 'decision',
    question: topic,
    id: decisionId(topic, Math.random().toString(16).slice(2)),
    state: Object.fromEntries(state),
    answer,
    confidence: 1,
    settledBy: 'rule',
    attempts: [],
    sampled: false,
    usd: 0,
    ms: 0,
    time,
  };
  new LineFile(join(folder, 'log', `${today()}.jsonl`)).append([entry]);
}
