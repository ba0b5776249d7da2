import type { Tokens } from '../../models/prices.ts';
import { list, type Row, text } from '../values.ts';

export interface ToolCall {
  name: string;
  input: Row;
  /** The shell command, for the tools that run one. */
  command: string | undefined;
  /** The files that it edits, for the tools that do. */
  edits: string[];
  cwd: string;
  time: string;
  result?: { text: string; exitCode: number | undefined };
}

/** One request to a model, with the tools that its answer called. */
export interface Request {
  /** The same for each copy of it within a family of sessions. */
  id: string;
  /** Tells retries apart, which may share an id. */
  attempt: string;
  /** Requests of one thread share a context. */
  thread: string;
  isSubAgent: boolean;
  model: string;
  tokens: Tokens;
  /** The part of the cache writes that is kept for an hour. */
  hourWriteTokens: number;
  calls: ToolCall[];
}

/** What is read of one file. Neither agent's format is a stable interface, so whatever is unknown is passed over. */
export abstract class Transcript {
  readonly requests: Request[] = [];
  readonly calls: ToolCall[] = [];
  /** How many calls came before the user's latest prompt. */
  callsBeforePrompt = 0;
  /** For Codex: this session, and the one that it was forked from. */
  lineage: { id: string; parent: string } | undefined;

  abstract add(row: Row): void;
}

/** Throws on what no count can be, which makes the line a damaged one. */
export function count(value: unknown): number {
  if (value === undefined || value === null) return 0;
  if (!Number.isSafeInteger(value) || (value as number) < 0) throw new TypeError('not a count');
  return value as number;
}

/** A string, or the text of a list of blocks. */
export const textOfContent = (content: unknown): string =>
  text(content) ||
  list(content)
    .map((block) => text(block.text))
    .join('\n');
