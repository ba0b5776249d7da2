/** The command was understood, but could not be done. The message says why. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
}

/** What was named does not exist. */
export class Missing extends Refusal {}
