// biome-ignore-all lint/suspicious/noControlCharactersInRegex: Buildkite's stamps are escape sequences

/** A raw line, parted from what a CI system or its client put in front of it. */
export interface Envelope {
  body: string;
  time: number;
  /** Whether the line had a time stamp of its own. GitHub leaves it off the later lines of a message. */
  stamped: boolean;
  /** `gh run view --log` names these on every line. */
  job?: string | undefined;
  step?: string | undefined;
  /** GitLab numbers its streams, and marks a line that continues the last one of its stream. */
  stream?: string | undefined;
  continues?: boolean;
}

const ISO_STAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z(?: |\r?$)/;
const GITLAB_STREAM = /^[0-9a-f]{2}[OE][ +]/;
const GITLAB_STAMP_LENGTH = 28;
const BRACKETED_STAMP = /^\[(?:[a-z][\w:-]{0,20} )?(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d{1,9})?)Z\] ?/;
const BUILDKITE_STAMP = /\x1b_bk;t=(\d{10,13})\x07/;
const GH_PREFIX = /^[^\t]{1,500}\t[^\t]{0,500}\t\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z/;
const LEADING_JUNK = /^[\ufeff\ufffd\0]+/;

const digit = (text: string, at: number): number => text.charCodeAt(at) - 48;

export class EnvelopeOpener {
  #time = 0;
  #minute = '\n';
  #minuteTime = 0;
  #fromGh = false;

  open(raw: string): Envelope {
    const first = raw.charCodeAt(0);
    const line = first > 0xfe00 || first === 0 ? raw.replace(LEADING_JUNK, '') : raw;
    if (ISO_STAMP.test(line)) return this.#openStamped(line);
    this.#fromGh ||= GH_PREFIX.test(line);
    return (this.#fromGh && this.#openGh(line)) || this.#openOther(line);
  }

  #openStamped(line: string): Envelope {
    // Parsing a date for every line would cost more than all the rest, so only a new minute is parsed.
    if (!line.startsWith(this.#minute)) {
      this.#minute = line.slice(0, 16);
      this.#minuteTime = Date.parse(`${this.#minute}Z`);
    }
    const end = line.indexOf('Z', 19) + 2;
    const millis =
      end >= 25
        ? digit(line, 20) * 100 + digit(line, 21) * 10 + digit(line, 22)
        : Number(`0${line.slice(19, end - 2)}`) * 1000;
    this.#time = this.#minuteTime + (digit(line, 17) * 10 + digit(line, 18)) * 1000 + Math.round(millis) || this.#time;
    const body = line.slice(end);
    if (end !== GITLAB_STAMP_LENGTH || !GITLAB_STREAM.test(body)) return { body, time: this.#time, stamped: true };
    return {
      body: body.slice(4),
      time: this.#time,
      stamped: true,
      stream: body.slice(0, 3),
      continues: body[3] === '+',
    };
  }

  #openGh(line: string): Envelope | undefined {
    const jobEnd = line.indexOf('\t');
    const stepEnd = line.indexOf('\t', jobEnd + 1);
    if (jobEnd < 1 || stepEnd < 0) return undefined;
    const rest = line.slice(stepEnd + 1).replace(LEADING_JUNK, '');
    const envelope = ISO_STAMP.test(rest) ? this.#openStamped(rest) : this.#openOther(rest);
    const step = line.slice(jobEnd + 1, stepEnd);
    envelope.job = line.slice(0, jobEnd);
    envelope.step = step === 'UNKNOWN STEP' ? undefined : step;
    return envelope;
  }

  #openOther(line: string): Envelope {
    const bracketed = BRACKETED_STAMP.exec(line);
    const buildkite = bracketed ? null : BUILDKITE_STAMP.exec(line);
    if (bracketed) this.#time = Date.parse(`${bracketed[1]}T${bracketed[2]}Z`) || this.#time;
    if (buildkite) this.#time = Number(buildkite[1]);
    const body = bracketed ? line.slice(bracketed[0].length) : line;
    return { body, time: this.#time, stamped: Boolean(bracketed ?? buildkite) };
  }
}
