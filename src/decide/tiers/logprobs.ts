import type { Distribution } from '../answers.ts';

interface Token {
  token: string;
  logprob: number;
}

export interface WrittenToken extends Token {
  top_logprobs?: Token[];
}

/** The tokens of an OpenAI-compatible reply, if the server gave their log-probabilities. */
export function writtenTokens(body: unknown): WrittenToken[] | undefined {
  const tokens = (body as { choices?: { logprobs?: { content?: unknown } }[] } | undefined)?.choices?.[0]?.logprobs
    ?.content;
  const isToken = (token: Token): boolean => typeof token?.token === 'string' && token.logprob <= 1e-3;
  return Array.isArray(tokens) && tokens.length > 0 && tokens.every(isToken) ? tokens : undefined;
}

/**
 * The probability of each word as the value of `field`. It follows the tokens that were written, and at each one hands
 * the probability of the alternatives to the words that they would have led to. Nothing, if the value can't be located.
 */
export function distributionFromTokens(
  tokens: WrittenToken[],
  field: string,
  words: string[],
): Distribution | undefined {
  const text = tokens.map(({ token }) => token).join('');
  // The last match, since a model that thinks aloud may draft its answer first.
  const found = [...text.matchAll(new RegExp(`"${field}"\\s*:\\s*"`, 'g'))].at(-1);
  const start = found ? found.index + found[0].length : -1;
  const values = words.map((word) => JSON.stringify(word).slice(1));
  const chosen = values.findIndex((value) => text.startsWith(value, start));
  if (!found || chosen < 0) return undefined;

  const distribution = words.map(() => 0);
  const give = (places: number[], amount: number): void => {
    for (const place of places) distribution[place] = (distribution[place] as number) + amount / places.length;
  };
  let open = [...words.keys()];
  let reach = 1;
  let end = 0;
  for (const written of tokens) {
    const at = end;
    end += written.token.length;
    if (end <= start || open.length === 1) continue;
    const leadsTo = ({ token }: Token): number[] => {
      const line = text.slice(0, at) + token;
      const value = line.startsWith(text.slice(0, start)) ? line.slice(start) : '';
      return value
        ? open.filter((place) => values[place]?.startsWith(value) || value.startsWith(values[place] as string))
        : [];
    };
    const listed = [written, ...(written.top_logprobs ?? []).filter(({ token }) => token !== written.token)];
    const branches = listed.map((token) => ({ places: leadsTo(token), p: Math.exp(token.logprob) }));
    const unlisted = Math.max(0, 1 - branches.reduce((sum, { p }) => sum + p, 0));
    // Tokens that the schema forbids are left out. What the server didn't list may be anything, so it counts as doubt.
    const [taken, ...others] = [...branches, { places: open, p: unlisted }].filter(({ places }) => places.length > 0);
    const total = others.reduce((sum, { p }) => sum + p, taken?.p ?? 0);
    if (!taken || !(total > 0)) return undefined;
    for (const { places, p } of others) give(places, (reach * p) / total);
    reach *= taken.p / total;
    open = taken.places;
  }
  give([chosen], reach);
  return distribution;
}
