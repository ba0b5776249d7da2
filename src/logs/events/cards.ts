import { REDACTED } from '../read/redact.ts';

/** The 15 or 16 digits of the large networks, in one run or in groups. */
const CARD = /(?<![\w.-])(?:4\d|5[1-5]|2[2-7]|3[457]|6[025])\d\d(?:[ -]?\d){11,12}(?![\w-]|\.\d)/g;

const CODE_NAME = 'cv[cv]2?|(?:card_?)?security_?code|pin_?block|card_?pin';
const IS_CODE_NAME = new RegExp(`(?:^|[._])(?:${CODE_NAME})$`, 'i');
const CODE = new RegExp(`((?<![a-z])(?:${CODE_NAME})["']?[ :=]{1,3}["']?)\\d{3,6}\\b`, 'gi');

/** Whether a field holds what proves that someone has a card. */
export const isCardCode = (name: string): boolean => IS_CODE_NAME.test(name);

function passesLuhn(text: string): boolean {
  const digits = [...text.replace(/\D/g, '')].reverse().map(Number);
  return digits.reduce((sum, digit, at) => sum + (at % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit), 0) % 10 === 0;
}

export const withoutCards = (text: string): string =>
  text.replace(CARD, (number) => (passesLuhn(number) ? REDACTED : number)).replace(CODE, `$1${REDACTED}`);
