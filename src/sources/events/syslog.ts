import { BadInput } from '../../logs/bad-input.ts';
import type { Fields } from './mapping.ts';

/** On TCP, a line may be led by its length. */
const PRIORITY = /^(?:\d{1,6} )?<(\d{1,3})>/;
const RFC_5424 = /^1 (\S+) (\S+) (\S+) (\S+) (\S+) (-|(?:\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\])+)(?: \ufeff?(.*))?$/s;
/** rsyslog writes its files as RFC 3164 with an ISO time, and Cisco's devices add a year. */
const RFC_3164 =
  /^([A-Z][a-z]{2} {1,2}\d\d?(?: \d{4})? \d\d:\d\d:\d\d(?:\.\d+)?|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?):? +(.*)$/s;
const HOST_AND_TAG = /^(?:(\S{0,254}[^\s:]) )??([^\s:[]{1,100})(?:\[([^\]]{1,20})\])?:(?: |$)/;
const LEVEL_WORD =
  /^\[?(DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|CRIT(?:ICAL)?|FATAL|error|warning|fatal)(?:\]:?|:|(?<=[A-Z])) +/;
/** Python's usual layout puts the logger's name first. */
const LATER_LEVEL = /^(?:\S{1,200} ){1,3}?\[?(DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL|FATAL)\]? +[-|] /;
/** How rsyslog writes a run of equal messages, a tab and a newline. "Order #012" has none of them. */
const REPEATED = /^message repeated (\d+) times: \[ ?(.*)\]$/s;
const ESCAPED = /(?<=\S)#01[12](?!\d)|^#011(?=[a-z.#])/gi;
/** Longer structured data is read as part of the message, which bounds the pattern's work. */
const HEADER_CHARS = 8192;

export function isSyslog(line: string): boolean {
  const rest = line.slice(0, HEADER_CHARS).replace(PRIORITY, '');
  return /^1 (?:\d{4}-|- )/.test(rest) || RFC_3164.test(rest);
}

function fieldsOf(line: string): Record<string, string | undefined> {
  const modern = RFC_5424.exec(line.slice(0, HEADER_CHARS));
  if (modern) {
    const [time, host, source, pid, msgid, data, message = ''] = modern
      .slice(1)
      .map((part) => (part === '-' ? '' : part));
    return { time, source: source || host, message: message + line.slice(HEADER_CHARS), host, pid, msgid, data };
  }
  const [, time, rest] = RFC_3164.exec(line) ?? [];
  if (rest === undefined) throw new BadInput('not a line of syslog: it starts with no time');
  const [early = '', level] = LEVEL_WORD.exec(rest) ?? [];
  const said = rest.slice(early.length);
  const [lead = '', host, source, pid] = HOST_AND_TAG.exec(said) ?? (early ? [] : /^(\S+) /.exec(said)) ?? [];
  const message = said.slice(lead.length);
  return {
    time,
    source: source ?? host,
    level: level ?? (LEVEL_WORD.exec(message) ?? LATER_LEVEL.exec(message))?.[1],
    message,
    host,
    pid,
  };
}

/** A line of RFC 5424 or RFC 3164, with or without its priority. */
export function syslogFields(line: string): Fields {
  const [lead = '', priority] = PRIORITY.exec(line) ?? [];
  const fields: Record<string, string | undefined> = {
    ...fieldsOf(line.slice(lead.length)),
    ...(priority && { level: String(Number(priority) % 8) }),
  };
  const [, repeated, said = fields.message] = REPEATED.exec(fields.message ?? '') ?? [];
  const message = said?.replace(ESCAPED, (escaped) => (escaped === '#011' ? '\t' : '\n'));
  return Object.entries({ ...fields, message, repeated }).map(([name, value = '']) => [name, value]);
}
