import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { writeExample } from '../example/write-example.ts';
import { Refusal } from './errors.ts';

const MARKER = '.culprit-example';

/** Writes the example's manifest, logs and git history into `folder`, which must be empty or hold an earlier example. */
export async function prepareExample(folder: string): Promise<{ manifest: string; checkout: string }> {
  await mkdir(folder, { recursive: true });
  const names = await readdir(folder);
  if (names.length > 0 && !names.includes(MARKER))
    throw new Refusal(`${folder} is not empty. Name another folder for the example.`);
  await writeFile(join(folder, MARKER), '');
  const assets = dirname(createRequire(import.meta.url).resolve('#example'));
  return writeExample({ assets, target: folder });
}
