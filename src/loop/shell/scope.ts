import { HIDDEN } from './words.ts';

const MAX_FOLDERS = 8;

/** What a shell is known to hold at one point of a script. */
export class Scope {
  /** The folders that it may be in: several, after a `cd` that may have failed. */
  folders: string[];
  /** Where it still is if the last `cd` failed. */
  fallback: string[] = [];
  readonly variables: Map<string, string>;

  constructor(folders: string[], variables: Iterable<[string, string]>) {
    this.folders = folders;
    this.variables = new Map(variables);
  }

  get(name: string): string {
    if (name === 'PWD') return this.folders.length === 1 ? (this.folders[0] as string) : HIDDEN;
    return this.variables.get(name) ?? HIDDEN;
  }

  copy(): Scope {
    return new Scope(this.folders, this.variables);
  }

  /** Keeps only what holds whether or not the commands since `earlier` ran. */
  doubt(earlier: Scope): void {
    this.#mayBeIn(earlier.folders);
    for (const [name, value] of this.variables) if (earlier.get(name) !== value) this.variables.set(name, HIDDEN);
  }

  /** For a command that runs whether or not the last one worked. */
  goOnRegardless(): void {
    this.#mayBeIn(this.fallback.splice(0));
  }

  #mayBeIn(folders: string[]): void {
    const all = [...new Set([...this.folders, ...folders])];
    this.folders = all.length > MAX_FOLDERS ? [HIDDEN] : all;
  }
}
