import { existsSync, readdirSync, rmSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Connection } from './connection.ts';

/** What the engine reserves to rewrite a part, over the part's size. */
const [ROOM_FACTOR, LEAST_ROOM_BYTES] = [1.1, 2 ** 21];

const inside = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name));

/**
 * On a full disk the engine can leave a mutation's file empty, and then never opens the folder again. No mutation is
 * lost with the file, since whoever asked for one asks again until it has succeeded.
 */
export function dropEmptyMutations(folder: string): void {
  const tables = existsSync(join(folder, 'store')) ? inside(join(folder, 'store')).flatMap(inside) : [];
  for (const table of tables)
    for (const name of readdirSync(table).filter((each) => each.startsWith('mutation_')))
      if (statSync(join(table, name), { throwIfNoEntry: false })?.size === 0)
        rmSync(join(table, name), { force: true });
}

/** With too little room, the engine would put a mutation off, and keep its caller waiting for ever. */
export async function needRoomToMutate(folder: string, text: Connection['text']): Promise<void> {
  const largest = await text('SELECT max(bytes_on_disk) FROM system.parts WHERE active', {}, 'TabSeparatedRaw');
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize < Number(largest) * ROOM_FACTOR + LEAST_ROOM_BYTES)
    throw new Error('No space left on the device to rewrite a table');
}
