import type { FileChange } from '../sources/git.ts';
import { type Clues, wordsOf } from './clues.ts';
import { type Block, nameDefinedBy } from './outline.ts';
import { DEPENDENCY_FILE, spellingOf } from './packages.ts';
import type { Reach } from './reach.ts';

const SCORE = { removesName: 8, changesBlock: 7, changesSetting: 6, usedPackage: 6, namedPackage: 3, perCall: -0.3 };
const SETTINGS_FILE = /^(?!\.\w+\/).*\.(?:ini|cfg|conf|toml|ya?ml|json|properties|env)$/;

export interface Reason {
  score: number;
  why: string;
}

export const strongest = (reasons: (Reason | undefined)[]): Reason | undefined =>
  reasons.reduce((best, reason) => (reason && reason.score > (best?.score ?? 0) ? reason : best), undefined);

/** The blocks that hold a line. Closing brackets and the like stand in many, and so say nothing. */
const holdersOf = (line: string, blocks: Block[]): Block[] =>
  /\w/.test(line) ? blocks.filter(({ lines }) => lines.includes(line.trim())) : [];

/** Whether a change only adds functions, tests or constants that the failing code doesn't use. */
export function isBeside({ path, added, removed }: FileChange, reaches: Reach[]): boolean {
  const blocks = reaches.find(({ files }) => files.has(path))?.files.get(path);
  if (!blocks || removed.length > 0) return false;
  const lines = new Set(added.map((line) => line.trim()));
  const isNewAndUnused = (block: Block): boolean =>
    block.name !== undefined &&
    block.lines.every((line) => lines.has(line) || !/\w/.test(line)) &&
    !reaches.some((reach) => reach.blocks.has(block));
  return added.every((line) => !/\w/.test(line) || holdersOf(line, blocks).some(isNewAndUnused));
}

function settingReason({ path, added, removed }: FileChange, { names }: Reach): Reason | undefined {
  if (!SETTINGS_FILE.test(path) || DEPENDENCY_FILE.test(path)) return undefined;
  const key = [...removed, ...added]
    .map((line) => /^\s*"?([\w-]+)"?\s*[=:]/.exec(line)?.[1] ?? '')
    .find((name) => names.has(name));
  // A plain word is as likely to be some variable's name.
  const score = SCORE.changesSetting / (/[a-z][A-Z]|[_-]/.test(key ?? '') ? 1 : 2);
  return key ? { score, why: `changes ${key} in ${path}, which the failing code reads` } : undefined;
}

export function codeReason(file: FileChange, reach: Reach): Reason | undefined {
  const { path, added, removed } = file;
  const blocks = reach.files.get(path);
  if (!blocks) return settingReason(file, reach);
  const kept = new Set([...wordsOf(added.join(' ')), ...blocks.flatMap(({ lines }) => lines.map(nameDefinedBy))]);
  const gone = removed
    .flatMap((line) => nameDefinedBy(line.trim()) ?? [])
    .find((name) => reach.names.has(name) && !kept.has(name));
  if (gone) return { score: SCORE.removesName, why: `removes ${gone} from ${path}, which the failing code uses` };
  return strongest(
    added.map((line) => {
      const holders = holdersOf(line, blocks);
      const [block] = holders;
      if (!block || block.isImport || !holders.every((holder) => reach.blocks.has(holder))) return undefined;
      return {
        score: SCORE.changesBlock + SCORE.perCall * (reach.blocks.get(block) ?? 0),
        why: `changes ${block.name ? `${block.name} in ` : ''}${path}, which the failing code runs`,
      };
    }),
  );
}

export function packageReason(name: string, clues: Clues, reaches: Reach[]): Reason | undefined {
  const isAmong = (names: Iterable<string>): boolean =>
    [...names].some((word) => spellingOf(word) === spellingOf(name));
  const isUsed = reaches.some(({ names }) => isAmong(names.keys()));
  const isNamed = isAmong(clues.terms.keys());
  if (!isUsed && !isNamed) return undefined;
  return {
    score: (isUsed ? SCORE.usedPackage : 0) + (isNamed ? SCORE.namedPackage : 0),
    why: `changes the version of ${name}, which ${isNamed ? 'the error names' : 'the failing code uses'}`,
  };
}
