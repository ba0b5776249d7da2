import { visibleText } from '../../logs/read/terminal.ts';

const ZERO_WIDTH = '\u200b';

/**
 * One line that can do nothing, even for a program that reads the raw text and knows no Markdown: it mentions nobody,
 * and holds no command for GitHub's runner and no HTML comment.
 */
function inert(text: string, maxChars: number): string {
  const line = visibleText(text.slice(0, maxChars * 2).replace(/[\r\n\u2028\u2029\v\f]+/g, ' '));
  const cut = line.length > maxChars ? `${line.slice(0, maxChars - 1)}…` : line;
  return cut.toWellFormed().replace(/@|##(?=\[)|<(?=!--)/g, `$&${ZERO_WIDTH}`);
}

const longestTicks = (text: string): number => Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length));

/** Inline code. Backticks become quotes, since GitLab finds quick actions with a parser that miscounts them. */
export function code(text: string, maxChars: number): string {
  return `\`${inert(text, maxChars).replaceAll('`', "'").trim() || '?'}\``;
}

/** A fenced block. Each line must start with a gutter, so that none starts with `/` or `::`. */
export function fenced(lines: { gutter: string; text: string }[], maxChars: number): string {
  const body = lines.map(({ gutter, text }) => `${gutter}│ ${inert(text, maxChars)}`).join('\n');
  const fence = '`'.repeat(Math.max(3, longestTicks(body) + 1));
  return `${fence}text\n${body}\n${fence}`;
}
