import { styleText } from 'node:util';

export { count, dollars, percent, plural, rate, someOf } from '../../app/figures.ts';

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

export const minute = (time: number | string): string => new Date(time).toISOString().slice(0, 16).replace('T', ' ');

export const nextStep = (command: string, indent = ''): string => `${indent}${dim('→')} ${cyan(command)}`;
