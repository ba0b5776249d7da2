import protobuf from 'protobufjs';
import { z } from 'zod';
import { BadInput } from '../../logs/bad-input.ts';
import type { Event } from '../../logs/events/event.ts';
import { parseExactly } from '../exact-json.ts';
import { Clock } from './clock.ts';
import { FieldReader, flatten } from './fields.ts';
import type { Fields, Mapping } from './mapping.ts';

/** As much of OpenTelemetry's logs service as is read or written here. */
const { root } = protobuf.parse(`syntax = "proto3";
  message Request { repeated ResourceLogs resource_logs = 1; }
  message ResourceLogs { Resource resource = 1; repeated ScopeLogs scope_logs = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeLogs { repeated LogRecord log_records = 2; }
  message LogRecord {
    fixed64 time_unix_nano = 1; int32 severity_number = 2; string severity_text = 3; AnyValue body = 5;
    repeated KeyValue attributes = 6; bytes trace_id = 9; bytes span_id = 10; fixed64 observed_time_unix_nano = 11;
    string event_name = 12;
  }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue { oneof value {
    string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
    Values array_value = 5; KeyValues kvlist_value = 6; bytes bytes_value = 7;
  } }
  message Values { repeated AnyValue values = 1; }
  message KeyValues { repeated KeyValue values = 1; }
  message Response { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected_log_records = 1; string error_message = 2; }`);

export type Encoding = 'json' | 'protobuf';

const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const scalar = z.union([z.string(), z.number()]).nullish();
const PAIRS = listOf(z.object({ key: z.string().default(''), value: z.unknown().optional() }));
const RECORD = z.object({
  timeUnixNano: scalar,
  observedTimeUnixNano: scalar,
  severityNumber: scalar,
  severityText: scalar,
  eventName: scalar,
  traceId: scalar,
  spanId: scalar,
  body: z.unknown().optional(),
  attributes: PAIRS,
});
const REQUEST = z.object({
  resourceLogs: listOf(
    z.object({
      resource: z.object({ attributes: PAIRS }).nullish(),
      scopeLogs: listOf(z.object({ logRecords: listOf(RECORD) })),
    }),
  ),
});

/** Each takes four of OpenTelemetry's severity numbers. */
const SEVERITIES = ['trace', 'debug', 'info', 'warn', 'error', 'fatal'];
/** The rest of a resource is the same in every event, and says nothing of any. */
const KEPT_OF_RESOURCE = /^(?:service\.(?:name|version)|host\.name|k8s\.pod\.name|deployment\.environment(?:\.name)?)$/;

const objectOf = (pairs: z.infer<typeof PAIRS>): object =>
  Object.fromEntries(pairs.map(({ key, value }) => [key, plain(value)]));

function plain(value: unknown): unknown {
  const [kind, inner] = Object.entries(value ?? {})[0] ?? [];
  if (kind === 'kvlistValue') return objectOf(PAIRS.parse(inner?.values));
  return kind === 'arrayValue' ? listOf(z.unknown()).parse(inner?.values).map(plain) : inner;
}

function requestIn(body: Buffer, encoding: Encoding): z.infer<typeof REQUEST> {
  try {
    if (encoding === 'json') return REQUEST.parse(parseExactly(new TextDecoder().decode(body)));
    const type = root.lookupType('Request');
    return REQUEST.parse(type.toObject(type.decode(body), { longs: String, bytes: String }));
  } catch (error) {
    const where = error instanceof z.ZodError ? `: see ${error.issues[0]?.path.join('.') || 'its top level'}` : '';
    throw new BadInput(`the body is no OTLP logs request in ${encoding === 'json' ? 'JSON' : 'protobuf'}${where}`);
  }
}

function fieldsOf(record: z.infer<typeof RECORD>, resource: object, encoding: Encoding): Fields {
  const [body, severity] = [plain(record.body), Number(record.severityNumber)];
  const hex = (id: unknown): string =>
    encoding === 'json' ? String(id ?? '').toLowerCase() : Buffer.from(String(id ?? ''), 'base64').toString('hex');
  const { 'service.name': source, ...place } = resource as Record<string, unknown>;
  return [
    ...flatten({
      timestamp: [record.timeUnixNano, record.observedTimeUnixNano].find((time) => Number(time) > 0),
      source,
      level: SEVERITIES[Math.ceil(severity / 4) - 1] ?? record.severityText,
      event: record.eventName || undefined,
    }),
    ...flatten(typeof body === 'object' && body && !Array.isArray(body) ? body : { message: body }),
    ...flatten({
      ...objectOf(record.attributes),
      ...place,
      trace_id: hex(record.traceId),
      span_id: hex(record.spanId),
    }),
  ];
}

/** The events of one OTLP/HTTP request, and why each of the others was left out. */
export function readOtlp(body: Buffer, encoding: Encoding, mapping: Mapping): { events: Event[]; rejected: string[] } {
  const [reader, clock] = [new FieldReader(mapping), new Clock(mapping, Date.now())];
  const [events, rejected]: [Event[], string[]] = [[], []];
  for (const { resource, scopeLogs } of requestIn(body, encoding).resourceLogs) {
    const kept = resource?.attributes.filter(({ key }) => KEPT_OF_RESOURCE.test(key)) ?? [];
    for (const record of scopeLogs.flatMap(({ logRecords }) => logRecords)) {
      const n = events.length + rejected.length + 1;
      try {
        const draft = reader.read(n, fieldsOf(record, objectOf(kept), encoding));
        const time = draft.when ? clock.read(draft.when) : Date.now();
        if (time === undefined) throw new BadInput(`"${draft.when}" could be day or month first`);
        events.push({ ...draft, time, mark: draft.when });
      } catch (error) {
        if (!(error instanceof BadInput || error instanceof RangeError || error instanceof z.ZodError)) throw error;
        rejected.push(`record ${n}: ${error instanceof BadInput ? error.message : 'a value is malformed'}`);
      }
    }
  }
  return { events, rejected };
}

export function otlpResponse(rejected: string[], encoding: Encoding): string | Uint8Array<ArrayBuffer> {
  const partialSuccess = { rejectedLogRecords: String(rejected.length), errorMessage: rejected[0] };
  const response = rejected.length > 0 ? { partialSuccess } : {};
  const type = root.lookupType('Response');
  return encoding === 'json'
    ? JSON.stringify(response)
    : new Uint8Array(type.encode(type.fromObject(response)).finish());
}
