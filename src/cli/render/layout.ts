import stringWidth from 'fast-string-width';

import { type Quote, startOf, withoutTag } from '../../logs/line.ts';
import { withoutWorkspace } from '../../logs/mask.ts';
import { dim } from './style.ts';

export const WIDTH = Math.max(40, Math.min(120, process.stdout.columns || Number(process.env.COLUMNS) || 80));

/** Cuts unstyled text to a number of columns. */
export function truncate(text: string, width: number): string {
  const flat = text.replaceAll('\t', '  ');
  if (stringWidth(flat) <= width) return flat;
  let start = startOf(flat, Math.max(1, width - 1));
  while (start.length > 1 && stringWidth(start) >= width) start = startOf(start, start.length - 1);
  return `${start.trimEnd()}…`;
}

export const pad = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - stringWidth(text)));

/** Quoted lines under their numbers, each cut to one row. */
export function quoted(lines: Quote[], indent: string): string[] {
  const texts = lines.map(({ text }) => withoutWorkspace(withoutTag(text)).replaceAll('\t', '  '));
  const margin = Math.min(...texts.map((text) => text.length - text.trimStart().length));
  const digits = Math.max(...lines.map(({ n }) => (n ? String(n).length : 0)));
  return lines.map(({ n }, index) => {
    const gutter = `${indent}${digits ? `${String(n || '').padStart(digits)} ` : ''}│ `;
    return dim(gutter) + truncate(texts[index]?.slice(margin) ?? '', WIDTH - gutter.length);
  });
}

/** Columns under a dim heading. Numbers go right, and on a terminal the widest columns give way. */
export function table(heading: string[], rows: (string | number)[][], width = WIDTH, indent = ''): string[] {
  const widths = heading.map((name, column) =>
    rows.reduce((most, row) => Math.max(most, stringWidth(String(row[column]))), stringWidth(name)),
  );
  const total = (): number => widths.reduce((sum, each) => sum + each + 2, indent.length - 2);
  while (total() > width && Math.max(...widths) > 8) (widths[widths.indexOf(Math.max(...widths))] as number)--;
  const isNumeric = heading.map((_, column) => rows.every((row) => typeof row[column] === 'number'));
  const line = (cells: (string | number)[]): string => {
    const laidOut = cells.map((cell, column) => {
      const room = widths[column] ?? 0;
      return isNumeric[column] ? String(cell).padStart(room) : pad(truncate(String(cell), room), room);
    });
    return indent + laidOut.join('  ').trimEnd();
  };
  return [dim(line(heading)), ...rows.map(line)];
}
