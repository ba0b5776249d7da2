import sax from 'sax';
import { BadInput } from '../bad-input.ts';
import { clip } from '../line.ts';
import { type Bytes, decode } from './decode.ts';
import { safeText } from './redact.ts';

const MAX_XML_DEPTH = 100;
const MAX_DETAIL_CHARS = 32_000;
const MAX_NAME_CHARS = 1000;

type TestStatus = 'passed' | 'failed' | 'skipped' | 'flaky';

export interface TestResult {
  suite: string;
  name: string;
  status: TestStatus;
  seconds: number;
  /** For a failed or flaky test: its message and trace. */
  detail: string;
}

export interface ReportSummary {
  name?: string;
  time?: number;
}

const OUTCOMES: Record<string, TestStatus> = {
  failure: 'failed',
  error: 'failed',
  skipped: 'skipped',
  flakyfailure: 'flaky',
  flakyerror: 'flaky',
};

type Attributes = Record<string, string | undefined>;

/** Tools put the message in the attribute, in the text, or in both. */
function detailOf({ type = '', message = '' }: Attributes, text: string): string {
  const body = text.trim();
  const firstLine = message.trim().split('\n', 1)[0]?.trim() ?? '';
  if (body !== '' && body.includes(firstLine)) return body;
  const heading = type && !message.startsWith(type) ? [type, message] : [message];
  return `${heading.filter(Boolean).join(': ')}\n${body}`.trim();
}

/** Some tools write durations in the machine's locale: `1,234.5` or `0,5`. */
function secondsOf(time = ''): number {
  return Math.max(0, Number(time.replaceAll(',', time.includes('.') ? '' : '.')) || 0);
}

const safeName = (name: string): string => clip(safeText(name.replace(/\s+/g, ' ').trim()), MAX_NAME_CHARS);

class ReportReader {
  readonly summary: ReportSummary = {};
  readonly path: string[] = [];
  readonly #suites: string[] = [];
  readonly #onTest: (test: TestResult) => void;
  #test: TestResult | undefined;
  #outcome: { depth: number; attributes: Attributes; text: string } | undefined;
  sawRoot = false;

  constructor(onTest: (test: TestResult) => void) {
    this.#onTest = onTest;
  }

  open(tag: string, attributes: Attributes): void {
    if (!this.sawRoot && !/^testsuites?$/.test(tag)) throw new BadInput(`not a JUnit report: its root is <${tag}>`);
    this.sawRoot = true;
    if (this.path.push(tag) > MAX_XML_DEPTH)
      throw new BadInput(`XML is nested past the limit of ${MAX_XML_DEPTH} levels`);
    if (tag === 'testsuite') this.#suites.push(attributes.name ?? '');
    if (tag.startsWith('testsuite')) this.#noteSuite(attributes);
    if (tag === 'testcase') {
      const suite = safeName(attributes.classname || attributes.class || this.#suites.at(-1) || '');
      const name = safeName(attributes.name ?? '');
      this.#test = { suite, name, status: 'passed', seconds: secondsOf(attributes.time), detail: '' };
    }
    const status = Object.hasOwn(OUTCOMES, tag) && OUTCOMES[tag];
    if (!status || !this.#test || this.#outcome) return;
    if (this.#test.status !== 'failed') this.#test.status = status;
    if (status !== 'skipped') this.#outcome = { depth: this.path.length, attributes, text: '' };
  }

  text(text: string): void {
    const outcome = this.#outcome;
    if (outcome && outcome.text.length < MAX_DETAIL_CHARS * 2 && !this.path.at(-1)?.startsWith('system-'))
      outcome.text += text;
  }

  close(): void {
    if (this.#test && this.#outcome?.depth === this.path.length) {
      // pytest spells the escape character out, since XML can't hold it.
      const detail = safeText(detailOf(this.#outcome.attributes, this.#outcome.text).replaceAll('#x1B[', '\x1b['));
      this.#test.detail = clip(`${this.#test.detail}\n${detail}`.trim(), MAX_DETAIL_CHARS);
      this.#outcome = undefined;
    }
    const tag = this.path.pop();
    if (tag === 'testsuite') this.#suites.pop();
    if (tag === 'testcase' && this.#test) {
      this.#onTest(this.#test);
      this.#test = undefined;
    }
  }

  #noteSuite({ name, timestamp = '' }: Attributes): void {
    if (name) this.summary.name ??= safeName(name);
    const time =
      /^\d{4}-\d\d-\d\dT/.test(timestamp) && Date.parse(/T[\d:.]+$/.test(timestamp) ? `${timestamp}Z` : timestamp);
    if (time && time > 0) this.summary.time ??= time;
  }
}

/** Streams the cases of a JUnit report. Totals are ignored, since tools get them wrong. */
export async function parseJUnit(bytes: Bytes, onTest: (test: TestResult) => void): Promise<ReportSummary> {
  const reader = new ReportReader(onTest);
  const parser = sax.parser(true, { position: true });
  parser.onopentag = ({ name, attributes }) => reader.open(name.toLowerCase(), attributes as Attributes);
  parser.onclosetag = () => reader.close();
  parser.ontext = parser.oncdata = (text) => reader.text(text);
  parser.onerror = ({ message }) => {
    const cause = message.split('\n', 1)[0] ?? '';
    // Reporters write colour codes as `&#27;`, forget to escape `&`, and put whole dumps in an attribute.
    if (/character entity|character in entity|Max buffer length/.test(cause)) return void parser.resume();
    const described = cause.startsWith('Unclosed root') ? 'it ends early, so the file is cut short' : cause;
    throw new BadInput(
      `malformed XML: ${described.replace(/^[A-Z]/, (first) => first.toLowerCase())}`,
      parser.line + 1,
    );
  };
  for await (const text of decode(bytes, 'xml')) parser.write(text);
  parser.close();
  if (!reader.sawRoot) throw new BadInput('the report is empty');
  return reader.summary;
}
