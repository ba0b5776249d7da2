import { hash } from 'node:crypto';
import { type Event, firstLineOf } from '../../logs/events/event.ts';

/** Twins have one time, so they lie close together in any input. */
const REMEMBERED = 200_000;

export type Identified = Event & { identity: number };

const numberFor = (text: string): number => Number.parseInt(hash('sha1', text).slice(0, 13), 16);

/**
 * Knows an event by what it says, and by how many like it came before in its input. So a file that has grown, been
 * rotated, sorted or saved again doubles nothing, and two equal lines in one second are still two events.
 */
export class Identities {
  #recent = new Map<number, number>();
  #older = new Map<number, number>();

  of(event: Event): Identified {
    const said = numberFor(firstLineOf(event) + (event.mark ?? ''));
    const twins = this.#recent.get(said) ?? this.#older.get(said) ?? 0;
    this.#recent.set(said, twins + 1);
    if (this.#recent.size >= REMEMBERED) [this.#older, this.#recent] = [this.#recent, new Map()];
    return { ...event, identity: twins === 0 ? said : numberFor(`${said} ${twins}`) };
  }
}
