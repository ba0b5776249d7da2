import { REDACTED } from '../read/redact.ts';

/** The 15 or 16 digits of the large networks, in one run or in groups. */
const CARD = /(?<![\w.-])(?:4\d|5[1-5]|2[2-7]|3[457]|6[025])\d\d(?:[ -]?\d){11,12}(?![\w-]|\.\d)/g;

function passesLuhn(text: string): boolean {
  const digits = [...text.replace(/\D/g, '')].reverse().map(Number);
  return digits.reduce((sum, digit, at) => sum + (at % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit), 0) % 10 === 0;
}

export const withoutCards = (text: string): string =>
  text.replace(CARD, (number) => (passesLuhn(number) ? REDACTED : number));
