import Papa from 'papaparse';
import { BadInput } from '../../logs/bad-input.ts';
import { rolesAmong } from './fields.ts';
import type { Mapping, Row } from './mapping.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** A quote that is still open after this many lines was never meant to be one. */
const MAX_CELL_LINES = 500;

/** Nothing, while a quote is open. */
function cellsOf(text: string, delimiter: string): string[] | undefined {
  if (!text.includes('"')) return text.split(delimiter);
  // People type a space after a comma, which would make the quote part of the cell.
  const spaced = text.replace(/"[^"]*"?|[,;\t|] (?=")/g, (match) => (match === `${delimiter} ` ? delimiter : match));
  const { data, errors } = Papa.parse<string[]>(spaced, { delimiter, newline: '\n' });
  const isOpen = errors.some(({ code }) => code === 'MissingQuotes');
  if (isOpen && errors.length > 1) throw new BadInput('a quote inside a quoted cell must be doubled');
  return isOpen ? undefined : data[0];
}

/** The rows below one header, read a line at a time so that a live stream never waits for the next. */
export class CsvRows {
  readonly #names: string[];
  readonly #delimiter: string;
  #open: { n: number; line: string }[] = [];

  private constructor(names: string[], delimiter: string) {
    this.#names = names;
    this.#delimiter = delimiter;
  }

  /** Nothing, unless this line is a header with these roles among its names. */
  static under(line: string, mapping: Mapping, needed: 'time' | 'any'): CsvRows | undefined {
    const readings = DELIMITERS.map((delimiter) => {
      const [names = []] = Papa.parse<string[]>(line, { delimiter, newline: '\n' }).data;
      return { delimiter, names: names.map((name) => name.trim()), roles: rolesAmong(names, mapping) };
    });
    const [best] = readings
      .filter(({ names, roles }) => names.filter(Boolean).length > 1 && roles.length > 0)
      .filter(
        ({ names, roles }) =>
          (needed === 'any' || roles.includes('time')) && !names.some((name) => /\d[:/-]\d/.test(name)),
      )
      .sort((a, b) => b.roles.length - a.roles.length);
    return best && new CsvRows(best.names, best.delimiter);
  }

  /** The rows that this line completes, or what is wrong with them. */
  *push(n: number, line: string): Generator<Row | BadInput> {
    const isStillOpen = this.#open.push({ n, line }) > 1 && !line.includes('"');
    const first = this.#open[0]?.n as number;
    try {
      const cells = isStillOpen ? undefined : cellsOf(this.#open.map((each) => each.line).join('\n'), this.#delimiter);
      if (!cells) return this.#open.length > MAX_CELL_LINES ? yield* this.#giveUp() : undefined;
      const row = this.#rowOf(first, cells);
      this.#open = [];
      if (row) yield row;
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      yield* this.#giveUp(this.#open.length > 1 ? undefined : error.message);
    }
  }

  *end(): Generator<Row | BadInput> {
    while (this.#open.length > 0) yield* this.#giveUp();
  }

  /** The first line fails alone, and those that its quote swallowed are read again. */
  *#giveUp(why = 'a quote is never closed'): Generator<Row | BadInput> {
    const [first, ...rest] = this.#open.splice(0);
    yield new BadInput(why, first?.n);
    for (const { n, line } of rest) yield* this.push(n, line);
  }

  #rowOf(n: number, cells: string[]): Row | undefined {
    const names = this.#names;
    const isHeaderAgain = cells.every((cell, at) => cell.trim() === (names[at] ?? ''));
    if (isHeaderAgain || cells.every((cell) => !cell.trim())) return undefined;
    if (cells.slice(names.length).some((cell) => cell.trim()))
      throw new BadInput(
        `${cells.length} cells under ${names.length} names: quote a cell that holds "${this.#delimiter}"`,
      );
    return { n, fields: names.map((name, at) => [name || `column${at + 1}`, cells[at] ?? '']) };
  }
}
