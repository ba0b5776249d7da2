import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Connection, linesOf } from './connection.ts';

/** Well inside the time for which the tables keep the parts that a merge has replaced. */
const WATCH_MS = 2000;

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
 * It sets a short part aside only as it opens, so after one nothing more may be written, and the parts that were merged
 * into it must be kept.
 */
export class Parts {
  readonly #text: Connection['text'];
  readonly #openedAt = Math.floor(Date.now() / 1000);
  /** Merges write in the background, whether or not anything else does. */
  readonly #watch = setInterval(() => this.#check().catch(() => {}), WATCH_MS).unref();
  #checked = new Set<string>();
  #checking: Promise<unknown> = Promise.resolve();
  #hasShortPart = false;

  /** `text` must not wait behind the writes. */
  constructor(text: Connection['text']) {
    this.#text = text;
  }

  async checking(write: () => Promise<unknown>): Promise<void> {
    if (!this.#hasShortPart) {
      await write();
      await this.#check();
    }
    if (this.#hasShortPart)
      throw new Error('No space left on the device for all rows. Start Culprit again once there is.');
  }

  async stopWatching(): Promise<void> {
    clearInterval(this.#watch);
    await this.#checking;
  }

  #check(): Promise<void> {
    const check = this.#checking.then(() => this.#compare());
    this.#checking = check.catch(() => {});
    return check;
  }

  async #compare(): Promise<void> {
    const parts = await this.#active();
    const short = [...parts].filter(([path, bytes]) => !this.#checked.has(path) && !isWhole(path, bytes));
    // A merge may have replaced one meanwhile.
    const still = short.length > 0 ? await this.#active() : parts;
    this.#checked = new Set(parts.keys());
    if (!short.some(([path]) => still.has(path))) return;
    this.#hasShortPart = true;
    await this.#text('SYSTEM STOP CLEANUP', {}, 'JSONEachRow');
  }

  async #active(): Promise<Map<string, number>> {
    const query =
      'SELECT path, toFloat64(bytes_on_disk) AS bytes FROM system.parts WHERE active AND modification_time >= {since:UInt32}';
    const rows = linesOf(await this.#text(query, { since: this.#openedAt }, 'JSONEachRow')).map((row) =>
      JSON.parse(row),
    );
    return new Map(rows.map(({ path, bytes }) => [path, bytes]));
  }
}
