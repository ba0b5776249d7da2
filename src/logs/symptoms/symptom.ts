import { createHash } from 'node:crypto';
import { clip, type Quote } from '../line.ts';
import { withoutWorkspace } from '../mask.ts';

/** `hint` stands in when no tool's error was recognised. `none` marks a job where nothing was. `event` is a stream's. */
export type SymptomKind = 'test' | 'error' | 'hint' | 'none' | 'event';

/** One thing that went wrong in a job. */
export interface Symptom {
  /** Equal for two sightings of the same thing, and for nothing else. */
  fingerprint: string;
  kind: SymptomKind;
  title: string;
  /** The masked text that the fingerprint stands for. */
  text: string;
  step: string;
  /** Where it shows. Lines from a test report have `n` 0. */
  lines: Quote[];
}

const TITLE_CHARS = 160;

export function fingerprintOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 20);
}

export function makeSymptom(parts: Omit<Symptom, 'fingerprint'>): Symptom {
  const title = clip(withoutWorkspace(parts.title).replace(/\s+/g, ' ').trim(), TITLE_CHARS);
  return { ...parts, title, fingerprint: fingerprintOf(parts.text) };
}
