import { existsSync, readdirSync, rmSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Connection } from './connection.ts';

/** What the engine reserves to rewrite a part, over the part's size. */
const [ROOM_FACTOR, LEAST_ROOM_BYTES] = [1.1, 2 ** 21];

const DEFINITION = /\.sql$|^mutation_\d+\.txt$|^format_version\.txt$/;

/** The definitions that lie so many levels below a folder. Links are not followed. */
function definitionsIn(folder: string, depth: number): string[] {
  return (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (depth > 1) return entry.isDirectory() ? definitionsIn(path, depth - 1) : [];
    return DEFINITION.test(entry.name) ? [path] : [];
  });
}

/** On a full disk, the engine leaves the file that defines a table or a mutation empty, and reports no error. */
const emptyDefinitions = (folder: string): string[] =>
  [...definitionsIn(join(folder, 'metadata'), 1), ...definitionsIn(join(folder, 'store'), 3)].filter(
    (path) => statSync(path, { throwIfNoEntry: false })?.size === 0,
  );

/** With one there, the engine never opens the folder again. Its statement had either done its work, or counts as failed. */
export function dropEmptyDefinitions(folder: string): void {
  for (const path of emptyDefinitions(folder)) rmSync(path, { force: true });
}

export function refuseEmptyDefinitions(folder: string): void {
  if (emptyDefinitions(folder).some((path) => !path.includes('/mutation_')))
    throw new Error('No space left on the device for a table');
}

/** With too little room, the engine would put a mutation off, and keep its caller waiting for ever. */
export async function needRoomToMutate(folder: string, text: Connection['text']): Promise<void> {
  const largest = await text('SELECT max(bytes_on_disk) FROM system.parts WHERE active', {}, 'TabSeparatedRaw');
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize < Number(largest) * ROOM_FACTOR + LEAST_ROOM_BYTES)
    throw new Error('No space left on the device to rewrite a table');
}
