import { type LogRequest, storedLog } from '../../app/stored-log.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines, tell } from '../output.ts';
import { bold, dim, red } from '../render/style.ts';
import { withStore } from '../session.ts';

const PAINT = { output: String, command: bold, runner: dim, error: red, exit: red };

export function run(id: string, flags: GlobalFlags & Omit<LogRequest, 'id'>): Promise<void> {
  return withStore(flags, 'log', async (store) => {
    let shown = 0;
    for await (const lines of storedLog(store, { ...flags, id })) {
      shown += lines.length;
      const digits = String(lines.at(-1)?.n).length;
      await (flags.json
        ? printJson(lines)
        : printLines(lines.map(({ n, kind, text }) => dim(`${String(n).padStart(digits)} │ `) + PAINT[kind](text))));
    }
    if (shown === 0) tell('The log has no lines there.');
  });
}
