/** The data folder can't be used, or a query was refused. The message is written for the user. */
export class StoreError extends Error {
  override readonly name = 'StoreError';
}
