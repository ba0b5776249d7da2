import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LineFile } from '../../models/line-file.ts';
import type { Scratch } from '../check/workspace.ts';

const KEPT_MS = 14 * 86_400_000;

/** What an agent's session has done to files, kept between the hook's runs. */
export class Session {
  readonly folder: string;
  readonly #path: string | undefined;

  constructor(dataFolder: string, id: string) {
    this.folder = join(dataFolder, 'sessions');
    this.#path = /^[\w-]{1,128}$/.test(id) ? join(this.folder, `${id}.jsonl`) : undefined;
  }

  scratch(): Scratch {
    const rows = this.#path ? [...new LineFile<Scratch>(this.#path).newRows()].flat() : [];
    return { created: rows.flatMap(({ created }) => created), filled: rows.flatMap(({ filled }) => filled) };
  }

  remember(scratch: Scratch): void {
    if (this.#path && scratch.created.length + scratch.filled.length > 0)
      new LineFile<Scratch>(this.#path).append([scratch]);
  }

  forgetOldSessions(): void {
    for (const path of existsSync(this.folder) ? readdirSync(this.folder).map((name) => join(this.folder, name)) : []) {
      const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (changed < Date.now() - KEPT_MS) rmSync(path, { force: true });
    }
  }
}
