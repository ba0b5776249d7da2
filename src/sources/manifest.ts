import { statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { BadInput } from '../logs/bad-input.ts';
import { wholeLines } from '../logs/read/whole-lines.ts';
import { type Content, fileContent } from './content.ts';
import type { JobInput, SourceItem } from './job-input.ts';
import { detailsOf, type ManifestRow, parseManifestRow } from './manifest-row.ts';
import { Problem, problemWith } from './problem.ts';

function sizeOf(path: string): number {
  try {
    return statSync(path).size;
  } catch {
    // Reading it will say why.
    return -1;
  }
}

function fileNamed(written: string, folder: string): Content {
  const located = (path: string): string => (isAbsolute(path) ? path : join(folder, path));
  // A manifest written on Windows has backslashes.
  const path =
    written.includes('\\') && sizeOf(located(written)) < 0 ? located(written.replaceAll('\\', '/')) : located(written);
  return fileContent(path, sizeOf(path));
}

function jobInput(row: ManifestRow, folder: string, origin: JobInput['origin']): JobInput | undefined {
  const { log, junit = [] } = row;
  const given = detailsOf(row);
  if (!given) return undefined;
  return {
    given,
    guessed: {},
    log: log ? [fileNamed(log, folder)] : [],
    reports: [...new Set(junit)].map((path) => fileNamed(path, folder)),
    origin,
  };
}

/** The jobs of a manifest, whose paths are relative to `folder`. A broken row fails alone. */
export async function* readManifest(manifest: Content, folder: string): AsyncGenerator<SourceItem> {
  let row = 0;
  let isEmpty = true;
  try {
    for await (const lines of wholeLines(manifest.bytes)) {
      for (const raw of lines) {
        row++;
        const line = raw.trim();
        if (!line) continue;
        isEmpty = false;
        let item: SourceItem | undefined;
        try {
          item = jobInput(parseManifestRow(line), folder, { file: manifest.name, row });
        } catch (error) {
          item = new Problem(manifest.name, problemWith(manifest.name, error).cause, row);
        }
        if (item) yield item;
      }
    }
    if (isEmpty) throw new BadInput('the manifest is empty');
  } catch (error) {
    yield problemWith(manifest.name, error);
  }
}
