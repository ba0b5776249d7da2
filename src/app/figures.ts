// How figures are written, in the terminal and on the pages alike.

/** The first use of a locale takes longer than some commands do. */
export const count = (amount: number): string => String(Math.round(amount)).replace(/\B(?=(?:\d{3}){1,7}$)/g, ',');

/** A rare event's rate must not round to none. */
export const rate = (amount: number): string => (amount < 10 ? String(Number(amount.toPrecision(2))) : count(amount));

export const plural = (amount: number, one: string, many = `${one}s`): string =>
  `${count(amount)} ${amount === 1 ? one : many}`;

export const percent = (share: number): string => `${Number((share * 100).toFixed(share < 0.1 ? 1 : 0))}%`;

export function dollars(usd: number | null): string {
  if (usd === null) return 'cost unknown';
  return `$${usd > 0 && usd < 0.1 ? usd.toLocaleString('en-US', { maximumSignificantDigits: 2 }) : usd.toFixed(2)}`;
}

export const someOf = (names: string[], shown = 3): string =>
  names.slice(0, shown).join(', ') + (names.length > shown ? ` +${names.length - shown}` : '');
