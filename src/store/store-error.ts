/** The data folder can't be used, or a query was refused. The message is written for the user. */
export class StoreError extends Error {
  override readonly name = 'StoreError';
}

/** A server is down, which is no fault of the request. */
export class Unreachable extends StoreError {}

/** Another process has the data folder. */
export class InUse extends StoreError {}

/** Names the server without its password. */
export function unreachable(variable: string, url: string, error: unknown): Unreachable {
  const { message, code } = error as NodeJS.ErrnoException;
  const cause = (message || code || 'no answer').split('\n', 1)[0];
  return new Unreachable(`The server at ${new URL(url).host} can't be used: ${cause}. Check it, and ${variable}.`);
}

export const tooNew = (what: string): StoreError =>
  new StoreError(`${what} was written by a newer Culprit. Upgrade to open it.`);
