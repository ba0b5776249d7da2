import type { Files } from './assets.ts';
import {
  bumpLockFile,
  type Change,
  firstChange,
  migrateOrders,
  raiseTimeout,
  rewordBanner,
  routineChange,
} from './changes.ts';
import type { Random } from './random.ts';

export interface Commit extends Change {
  readonly branch: string;
  /** Milliseconds since the epoch. */
  readonly time: number;
  /** Positions in the history. */
  readonly parents: readonly number[];
  /** Every file, after the change. */
  readonly tree: Files;
}

const HOUR = 3_600_000;
const FIRST_MONDAY = Date.UTC(2026, 1, 23);
const DAYS = 14;
const LONGEST_BRANCH = 3;

/** Positions in the history. These fall on the ninth morning, 3 March. */
export const STORY = { bump: 346, cause: 348, timeout: 350, banner: 351, firstFailure: 353 } as const;

const SCRIPTED = new Map<number, (tree: Files) => Change>([
  [0, firstChange],
  [STORY.bump, bumpLockFile],
  [STORY.cause, migrateOrders],
  [STORY.timeout, raiseTimeout],
  [STORY.banner, rewordBanner],
]);

/** Two weeks of commits, oldest first. Each is pushed alone, so each gets one run. */
export function buildHistory(project: Files, random: Random): Commit[] {
  const history: Commit[] = [];
  let tree = project;
  let feature: { branch: string; fork: number; files: Files } | undefined;

  for (const [position, time] of pushTimes(random).entries()) {
    const parents = position === 0 ? [] : [position - 1];
    if (feature && (position - feature.fork > LONGEST_BRANCH || random.chance(0.55))) {
      const { branch, fork, files } = feature;
      const message = `Merge branch '${branch}'`;
      history.push({ message, files, branch: 'main', time, parents: [fork, ...parents], tree });
      feature = undefined;
      continue;
    }
    const change = SCRIPTED.get(position)?.(tree) ?? routineChange(tree, random);
    if (!feature && mayBranch(position) && random.chance(0.13)) {
      feature = { branch: branchName(change, position), fork: position - 1, files: {} };
    }
    if (feature) feature.files = { ...feature.files, ...change.files };
    tree = { ...tree, ...change.files };
    history.push({ ...change, branch: feature?.branch ?? 'main', time, parents, tree });
  }
  return history;
}

function pushTimes(random: Random): number[] {
  return Array.from({ length: DAYS }, (_, day) => {
    const count = day % 7 < 5 ? 50 : 22;
    const gap = (11 * HOUR) / count;
    const morning = FIRST_MONDAY + (day * 24 + 8) * HOUR;
    return Array.from({ length: count }, (_, slot) => morning + (slot + random.fraction() * 0.7) * gap);
  })
    .flat()
    .map((time) => Math.floor(time / 1000) * 1000);
}

/** No branch may be open when a scripted commit is due on main. */
function mayBranch(position: number): boolean {
  return position > 0 && (position < STORY.bump - LONGEST_BRANCH || position > STORY.firstFailure);
}

function branchName(change: Change, position: number): string {
  const [path = ''] = Object.keys(change.files);
  return `shop-${400 + position}-${path.replace(/^.*\/|\.json$/g, '')}`;
}
