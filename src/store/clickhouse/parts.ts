import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Connection, linesOf } from './connection.ts';

/** A part's size, as the engine gives it, leaves these out. None is ever empty. */
const UNCOUNTED = /^(?:checksums|columns|columns_substreams|default_compression_codec|metadata_version)\.txt$/;

function isWhole(path: string, bytes: number): boolean {
  try {
    const files = readdirSync(path).map((name) => ({
      isCounted: !UNCOUNTED.test(name),
      ...statSync(join(path, name)),
    }));
    const written = files.reduce((sum, { isCounted, size }) => sum + (isCounted ? size : 0), 0);
    return written >= bytes && files.every(({ isCounted, size }) => isCounted || size > 0);
  } catch {
    return false;
  }
}

/**
 * chDB takes a write that fails for one that worked, so what it says it has written is compared with the disk.
 * It sets a short part aside only as it opens, so after one nothing more may be written.
 */
export class Parts {
  readonly #text: Connection['text'];
  #checked: Promise<Set<string>> | undefined;
  #hasShortPart = false;

  constructor(text: Connection['text']) {
    this.#text = text;
  }

  async checking(write: () => Promise<unknown>): Promise<void> {
    this.#checked ??= this.#active().then((parts) => new Set(parts.keys()));
    const checked = await this.#checked;
    if (!this.#hasShortPart) {
      await write();
      const parts = await this.#active();
      const short = [...parts].filter(([path, bytes]) => !checked.has(path) && !isWhole(path, bytes));
      // A merge may have replaced one meanwhile.
      const still = short.length > 0 ? await this.#active() : parts;
      this.#hasShortPart ||= short.some(([path]) => still.has(path));
      this.#checked = Promise.resolve(new Set(parts.keys()));
    }
    if (this.#hasShortPart)
      throw new Error('No space left on the device for all rows. Start Culprit again once there is.');
  }

  async #active(): Promise<Map<string, number>> {
    const query = 'SELECT path, bytes_on_disk AS bytes FROM system.parts WHERE active';
    const rows = linesOf(await this.#text(query, {}, 'JSONEachRow')).map((row) => JSON.parse(row));
    return new Map(rows.map(({ path, bytes }) => [path, bytes]));
  }
}
