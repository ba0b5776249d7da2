// Usage: node bench/decide.mjs DATA [replay|failing|stream|bound|overhead]...
// DATA holds banking77-recorded/ and banking77-stream.jsonl.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Cascade } from '../dist/decide.js';
import { bound, overhead } from './decide/made-up.mjs';
import { failing, replay } from './decide/replay.mjs';
import { stream } from './decide/stream.mjs';

const PARTS = { replay, failing, stream, bound, overhead };
const [folder, ...named] = process.argv.slice(2);
const read = (name) => readFileSync(join(folder, name), 'utf8');
const scratch = mkdtempSync(join(tmpdir(), 'culprit-bench-'));
const setting = {
  question: JSON.parse(read('banking77-recorded/question.json')).question,
  rowsOf: (name) =>
    read(name)
      .trim()
      .split('\n')
      .map((row) => JSON.parse(row)),
  cascadeWith: (options) => new Cascade({ data: mkdtempSync(join(scratch, 'data-')), dayUsd: 1000, ...options }),
};
try {
  for (const name of named.length > 0 ? named : Object.keys(PARTS))
    console.log(name, JSON.stringify(await PARTS[name](setting)));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
