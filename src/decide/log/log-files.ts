import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { redactText } from '../../logs/read/redact.ts';
import { LineFile, today } from '../../models/line-file.ts';
import type { Call } from '../../models/model.ts';
import type { Question } from '../question.ts';
import { type CallEntry, type Entry, type EntryOf, type History, type LabelEntry, now } from './entries.ts';

export type KnownAnswer = Pick<LabelEntry, 'id' | 'answer' | 'by' | 'time'>;

/** The decision log as one file of JSON lines a day, which any number of processes append to. */
export class LogFiles implements History {
  readonly #folder: string;
  readonly #answersFolder: string;
  readonly #answers = new Map<string, { file: LineFile<KnownAnswer>; byId: Map<string, KnownAnswer> }>();
  readonly #defined = new Map<string, string>();
  #current: { day: string; file: LineFile<Entry> } | undefined;

  constructor(folder: string) {
    this.#folder = join(folder, 'log');
    this.#answersFolder = join(folder, 'answers');
  }

  append(entries: Entry[]): void {
    const day = today();
    if (this.#current?.day !== day) this.#current = { day, file: this.file(`${day}.jsonl`) };
    this.#current.file.append(entries);
  }

  bill(call: Call, role: string, tier: CallEntry['tier']): void {
    this.append([
      { kind: 'call', time: now(), role, tier, ...call, ...(call.error && { error: redactText(call.error) }) },
    ]);
  }

  /** Logs a question's wording and stakes, unless this process has already. */
  define(key: string, { rule: _, ...definition }: Question): void {
    const { name, action, minConfidence, maxError, wrongUsd, escalateUsd } = definition;
    const stakes = [name, action, minConfidence, maxError, wrongUsd, escalateUsd].join();
    if (this.#defined.get(key) === stakes) return;
    this.append([{ kind: 'question', question: key, time: now(), definition }]);
    this.#defined.set(key, stakes);
  }

  /** People's answers and examples also go to a small file of their own, so that deciding never reads the log. */
  label(question: string, labels: LabelEntry[]): void {
    if (labels.length === 0) return;
    this.append(labels);
    // An outcome may turn out otherwise next time, so it is kept only to overrule an answer that was remembered.
    const known = labels.filter(({ by, id }) => by !== 'outcome' || this.knownAnswer(question, id));
    if (known.length > 0)
      this.#answersTo(question).file.append(known.map(({ id, answer, by, time }) => ({ id, answer, by, time })));
  }

  knownAnswer(question: string, id: string): KnownAnswer | undefined {
    const { file, byId } = this.#answersTo(question);
    for (const rows of file.newRows()) for (const row of rows) byId.set(row.id, row);
    return byId.get(id);
  }

  /** Looks through the latest days first. */
  hasDecision(id: string): boolean {
    for (const name of this.names().reverse()) {
      for (const rows of this.file(name).newRows())
        if (rows.some((entry) => entry.kind === 'decision' && entry.id === id)) return true;
    }
    return false;
  }

  /** Tells this folder's log from those of other machines. Where two processes begin at once, the first row counts. */
  id(): string {
    const file = new LineFile<string>(join(this.#folder, 'id'));
    if (!existsSync(file.path)) file.append([randomUUID()]);
    return [...file.newRows()].flat()[0] ?? '';
  }

  names(): string[] {
    return existsSync(this.#folder)
      ? readdirSync(this.#folder)
          .filter((name) => name.endsWith('.jsonl'))
          .sort()
      : [];
  }

  file(name: string, offset = 0): LineFile<Entry> {
    return new LineFile(join(this.#folder, name), offset);
  }

  async *read<Kind extends Entry['kind']>(kinds: Kind[], question?: string): AsyncGenerator<EntryOf<Kind>[]> {
    const isWanted = (entry: Entry): entry is EntryOf<Kind> =>
      kinds.includes(entry.kind as Kind) && (!question || ('question' in entry && entry.question === question));
    for (const name of this.names()) for (const rows of this.file(name).newRows()) yield rows.filter(isWanted);
  }

  #answersTo(question: string): { file: LineFile<KnownAnswer>; byId: Map<string, KnownAnswer> } {
    const answers = this.#answers.get(question) ?? {
      file: new LineFile(join(this.#answersFolder, `${question}.jsonl`)),
      byId: new Map(),
    };
    this.#answers.set(question, answers);
    return answers;
  }
}
