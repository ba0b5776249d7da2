import { type Bytes, splitLines } from '../../logs/read/decode.ts';
import { isRecord, type Row } from '../values.ts';
import { ClaudeTranscript } from './claude.ts';
import { CodexTranscript } from './codex.ts';
import type { Transcript } from './transcript.ts';

export interface Reading {
  /** Nothing, if no line is one that either agent writes. */
  transcript: Transcript | undefined;
  lines: number;
  /** The numbers of the lines that were skipped. */
  damaged: number[];
}

function transcriptFor(row: Row): Transcript | undefined {
  if (isRecord(row.payload)) return new CodexTranscript();
  return row.sessionId || row.uuid || row.leafUuid || isRecord(row.message) ? new ClaudeTranscript() : undefined;
}

export async function readTranscript(bytes: Bytes): Promise<Reading> {
  const reading: Reading = { transcript: undefined, lines: 0, damaged: [] };
  for await (const lines of splitLines(bytes)) {
    for (const line of lines) {
      reading.lines++;
      if (!line.trim()) continue;
      try {
        const row: unknown = JSON.parse(line.trim());
        if (!isRecord(row)) throw new TypeError('not an object');
        reading.transcript ??= transcriptFor(row);
        reading.transcript?.add(row);
      } catch {
        reading.damaged.push(reading.lines);
      }
    }
  }
  return reading;
}
