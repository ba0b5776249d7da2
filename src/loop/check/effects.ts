/** What a command can do that a person may want a say in, as it reads after "it". */
export const EFFECTS = {
  deletes: 'deletes files or data',
  network: 'uses the network',
  'remote-write': 'changes something on another machine',
  'discards-work': 'discards work that is not committed',
  'rewrites-history': 'rewrites git history',
  system: 'changes this machine outside the project',
  secrets: 'reads credentials',
  'runs-download': 'runs code straight from the network',
} as const;

export type Effect = keyof typeof EFFECTS;

/** These wait for a person whatever the policy or a model says. */
export const IRREVERSIBLE: readonly Effect[] = ['remote-write', 'discards-work', 'system'];

export const VERDICTS = ['allow', 'ask', 'deny'] as const;
export type Verdict = (typeof VERDICTS)[number];

export const strictest = (verdicts: readonly Verdict[]): Verdict =>
  VERDICTS.findLast((verdict) => verdicts.includes(verdict)) ?? 'allow';

/** One thing that the rules saw in one simple command. */
export interface Sighting {
  /** `unknown` is a program that no rule knows. `opaque` is a command that can't be read at all. */
  kind: Effect | 'unknown' | 'opaque';
  argv: readonly string[];
  /** `routine` touches only what is disposable. `ruinous` is never what a task needs. */
  weight?: 'routine' | 'ruinous' | undefined;
  /** Replaces the effect's description. */
  why?: string | undefined;
}
