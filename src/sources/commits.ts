import type { Commit } from './git.ts';

/** A repository's history, from a checkout or from a provider. A provider that can't answer throws `ProviderError`. */
export interface Commits {
  /** The full hash of a commit that a person named, by hash, branch or tag. */
  resolve(name: string): Promise<string | undefined>;
  has(commit: string): Promise<boolean>;
  describe(commit: string): Promise<{ hash: string; time: number; subject: string } | undefined>;
  /** Whether `commit` holds `ancestor`. Nothing, if either is not here. */
  holds(commit: string, ancestor: string): Promise<boolean | undefined>;
  /** The commits that `to` has and `from` lacks, newest first. Nothing, if either is not here. */
  between(from: string, to: string): Promise<Commit[] | undefined>;
}
