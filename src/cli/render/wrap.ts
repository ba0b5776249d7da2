// Apart from layout.ts, since loading the wrapper takes 10 ms that a list or a table needn't pay.
import stringWidth from 'fast-string-width';
import { wrapAnsi } from 'fast-wrap-ansi';
import { WIDTH } from './layout.ts';

/** Wraps text after `lead`, with later lines indented to match. Unless `hard`, a long word such as a path stays whole. */
export function hang(lead: string, text: string, { hard = true } = {}): string[] {
  const indent = stringWidth(lead);
  return wrapAnsi(text, WIDTH - indent, { hard })
    .split('\n')
    .map((line, index) => (index === 0 ? lead : ' '.repeat(indent)) + line);
}
