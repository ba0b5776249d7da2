import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { listOf } from '../../git.ts';
import { isWithin } from '../../loop/check/places.ts';
import { fixingGit } from './git.ts';

/** The fewest files and folders that cover what a checkout tracks, and leave each of `spared` in view. */
export async function sourcesIn(checkout: string, spared: string[]): Promise<string[]> {
  const inside = spared.filter((path) => isWithin(path, checkout));
  const coverOf = (file: string): string => {
    let path = checkout;
    for (const name of file.split('/')) {
      path = join(path, name);
      if (!inside.some((each) => isWithin(each, path))) break;
    }
    return path;
  };
  const covers = new Set(listOf(await fixingGit(checkout)('ls-files', '-z')).map(coverOf));
  // To hide a link would hide what it leads to.
  return [...covers].filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === false);
}
