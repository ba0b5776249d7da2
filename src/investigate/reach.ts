import { posix } from 'node:path';
import type { Snapshot } from '../sources/git-files.ts';
import { groupBy } from '../triage/history.ts';
import { type Clues, isSamePath, wordsOf } from './clues.ts';
import { type Block, outlineOf } from './outline.ts';

const MAX_DEPTH = 4;
const MAX_FILES = 80;
/** Of the files that share a name, only so many are read. */
const MAX_NAMESAKES = 3;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|scala|rb|php|cs|swift|c|cc|cpp|h|hpp)$/;

/** The code that one symptom's failing lines use, followed by name. It is a guess: nothing is parsed or run. */
export interface Reach {
  files: Map<string, Block[]>;
  /** Each with the number of calls between it and a line that the error names. */
  blocks: Map<Block, number>;
  names: Map<string, number>;
}

const namesIn = (text: string): string[] => [...wordsOf(text), ...(text.match(/[A-Za-z_]\w*/g) ?? [])];

/** An import leads to its module, not to all the other names that it brings in. */
function namesUsedBy({ lines, isImport, name }: Block): string[] {
  const text = lines.join('\n');
  if (!isImport) return namesIn(text).filter((used) => used !== name);
  return namesIn((/['"](.+?)['"]/.exec(text) ?? /(?:from|import|use) (?:static )?([\w.:]+)/.exec(text))?.[1] ?? '');
}

/** The name by which other code refers to a file. */
function moduleOf(path: string): string {
  const { name, dir, ext } = posix.parse(path);
  return ext === '.go' || /^(?:index|mod|__init__)$/.test(name) ? posix.basename(dir) : name;
}

const sharedFolders = (a: string, b: string): number => {
  const others = b.split('/');
  return a.split('/').findIndex((folder, index, all) => index === all.length - 1 || folder !== others[index]);
};

/** Follows symptoms through one commit's source, reading each file once. */
export class Tracer {
  readonly #snapshot: Snapshot;
  readonly #sources: string[];
  readonly #modules: Map<string, string[]>;
  readonly #outlines = new Map<string, Block[]>();

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
    this.#sources = snapshot.paths.filter((path) => SOURCE_FILE.test(path));
    this.#modules = groupBy(this.#sources, moduleOf);
  }

  /** Nothing, if the symptom names no place in the source. */
  async reachOf(clues: Clues): Promise<Reach | undefined> {
    const reach: Reach = { files: new Map(), blocks: new Map(), names: new Map() };
    for (const named of clues.paths) {
      const paths = this.#sources.filter((path) => isSamePath(path, named));
      if (paths.length > MAX_NAMESAKES) continue;
      const lines = clues.places.filter(({ path }) => path === named).map(({ line }) => line);
      const isNamed = ({ from, to, name = '' }: Block): boolean =>
        lines.length > 0 ? lines.some((line) => from <= line && line <= to) : clues.terms.has(name.toLowerCase());
      for (const path of paths)
        for (const block of (await this.#open(path, reach)).filter(isNamed)) await this.#add(path, block, 0, reach);
    }
    if (reach.blocks.size === 0) return undefined;
    for (let depth = 0; depth < MAX_DEPTH; depth++) {
      const isUsed = (name: string | undefined): boolean => (reach.names.get(name ?? '') ?? Infinity) <= depth;
      // Files opened on the way are visited too, since a map's iterator sees new entries.
      for (const [path, blocks] of reach.files) {
        for (const block of blocks.filter(({ isImport, lines }) => isImport && namesIn(lines.join(' ')).some(isUsed)))
          await this.#add(path, block, depth, reach);
        for (const block of blocks.filter(({ name }) => isUsed(name))) await this.#add(path, block, depth + 1, reach);
      }
    }
    return reach;
  }

  async #open(path: string, reach: Reach): Promise<Block[]> {
    if (!this.#outlines.has(path) && this.#outlines.size < MAX_FILES)
      this.#outlines.set(path, outlineOf(await this.#snapshot.read(path)));
    const blocks = this.#outlines.get(path);
    if (blocks) reach.files.set(path, blocks);
    return blocks ?? [];
  }

  async #add(path: string, block: Block, depth: number, reach: Reach): Promise<void> {
    if (reach.blocks.has(block)) return;
    reach.blocks.set(block, depth);
    const used = new Set(namesUsedBy(block));
    for (const name of used) reach.names.set(name, Math.min(depth, reach.names.get(name) ?? depth));
    // The files of a Go package see each other without an import.
    if (path.endsWith('.go')) used.add(moduleOf(path));
    for (const name of used) {
      const nearest = (this.#modules.get(name) ?? []).toSorted(
        (a, b) => sharedFolders(path, b) - sharedFolders(path, a),
      );
      const isPackage = (other: string): boolean =>
        other.endsWith('.go') && posix.dirname(other) === posix.dirname(nearest[0] ?? '');
      for (const other of nearest.filter((other, index) => index < MAX_NAMESAKES || isPackage(other)))
        await this.#open(other, reach);
    }
  }
}
