import { styleText } from 'node:util';

type Format = Parameters<typeof styleText>[0];

const { FORCE_COLOR, NO_COLOR, TERM } = process.env;
const colourful = FORCE_COLOR
  ? !/^(?:0|false)$/.test(FORCE_COLOR)
  : process.stdout.isTTY && !NO_COLOR && TERM !== 'dumb';

const painter =
  (format: Format) =>
  (text: string): string =>
    colourful && text ? styleText(format, text, { validateStream: false }) : text;

export const bold = painter('bold');
export const dim = painter('dim');
export const red = painter('red');
export const green = painter('green');
export const yellow = painter('yellow');
export const magenta = painter('magenta');
export const cyan = painter('cyan');

export const count = (amount: number): string =>
  Number.isInteger(amount) && amount < 1000 ? String(amount) : amount.toLocaleString('en-US');

export const plural = (amount: number, one: string, many = `${one}s`): string =>
  `${count(amount)} ${amount === 1 ? one : many}`;

export const percent = (share: number): string => `${Number((share * 100).toFixed(share < 0.1 ? 1 : 0))}%`;

export const minute = (time: number | string): string => new Date(time).toISOString().slice(0, 16).replace('T', ' ');

export function dollars(usd: number | null): string {
  if (usd === null) return 'cost unknown';
  return `$${usd > 0 && usd < 0.1 ? usd.toLocaleString('en-US', { maximumSignificantDigits: 2 }) : usd.toFixed(2)}`;
}
