/** Input that can't be used. The message gives the cause; whoever knows the file's name adds it. */
export class BadInput extends Error {
  override readonly name = 'BadInput';
  readonly row: number | undefined;

  constructor(message: string, row?: number) {
    super(message);
    this.row = row;
  }
}
