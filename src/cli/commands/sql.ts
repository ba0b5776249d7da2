import { visibleText } from '../../logs/read/terminal.ts';
import { parseExactly } from '../../sources/exact-json.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJsonText, printLines, tell } from '../output.ts';
import { table } from '../render/layout.ts';
import { count } from '../render/style.ts';
import { withStore } from '../session.ts';

const TABLE_ROWS = 1000;
const PRINTED_TOGETHER = 1000;

function cell(value: unknown): string | number {
  if (typeof value === 'number') return value;
  return visibleText((typeof value === 'string' ? value : JSON.stringify(value)).replace(/[\r\n]+/g, ' '));
}

async function printTable(rows: AsyncIterable<string>): Promise<void> {
  const kept: object[] = [];
  for await (const row of rows) if (kept.push(parseExactly(row) as object) > TABLE_ROWS) break;
  const shown = kept.slice(0, TABLE_ROWS).map((row) => Object.values(row).map(cell));
  if (kept[0])
    await printLines(table(Object.keys(kept[0]).map(visibleText), shown, process.stdout.columns || Infinity));
  else tell('No rows.');
  if (kept.length > TABLE_ROWS) tell(`These are the first ${count(TABLE_ROWS)} rows. --json gives all.`);
}

async function printRows(rows: AsyncIterable<string>): Promise<void> {
  const waiting: string[] = [];
  for await (const row of rows) if (waiting.push(row) >= PRINTED_TOGETHER) await printJsonText(waiting.splice(0));
  await printJsonText(waiting);
}

export function run(query: string, flags: GlobalFlags): Promise<void> {
  return withStore(flags, 'sql', (store) => (flags.json ? printRows : printTable)(store.clickhouse.readOnly(query)));
}
