import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { Refusal } from '../app/errors.ts';
import type { Service } from '../app/service/service.ts';
import { limitedTo } from './errors.ts';

/** Packed or unpacked. Collectors send a few MiB at most. */
const MAX_MEBIBYTES = 32;
const ENCODINGS = new Map<string, 'json' | 'protobuf'>([
  ['application/json', 'json'],
  ['application/x-protobuf', 'protobuf'],
]);

async function unpacked(body: Buffer, packing = 'identity'): Promise<Buffer> {
  if (/^identity$/i.test(packing)) return body;
  if (!/^gzip$/i.test(packing)) throw new HTTPException(415, { message: 'Content-Encoding must be gzip, or none.' });
  return promisify(gunzip)(body, { maxOutputLength: MAX_MEBIBYTES * 2 ** 20 }).catch(({ code }) => {
    throw code === 'ERR_BUFFER_TOO_LARGE'
      ? new HTTPException(413, { message: `The request unpacks past the limit of ${MAX_MEBIBYTES} MiB.` })
      : new HTTPException(400, { message: 'The body is not whole gzip.' });
  });
}

/** OpenTelemetry's logs over HTTP. A request is acknowledged once its events are stored, and not before. */
export function otlpRoutes(service: Service): Hono {
  return new Hono().post('/v1/logs', limitedTo(MAX_MEBIBYTES), async ({ req, body: respond }) => {
    const type = req.header('content-type')?.split(';')[0]?.trim().toLowerCase() ?? '';
    const encoding = ENCODINGS.get(type);
    if (!encoding)
      throw new HTTPException(415, { message: `Content-Type must be ${[...ENCODINGS.keys()].join(' or ')}.` });
    const body = await unpacked(Buffer.from(await req.arrayBuffer()), req.header('content-encoding'));
    const stream = req.header('x-culprit-stream') ?? req.query('stream');
    if (stream !== undefined && !/^[\w./-]{1,100}$/.test(stream))
      throw new HTTPException(400, { message: "A stream's name has up to 100 letters, digits and . _ / -" });
    const { takeOtlp } = await import('../app/events/otlp.ts');
    const response = await takeOtlp(service, { body, encoding, stream }).catch((error) => {
      // A client drops what is answered with 400, and a fault in the server's own setup is none of the events'.
      throw error instanceof Refusal ? new HTTPException(503, { message: error.message }) : error;
    });
    return respond(response, 200, { 'content-type': type });
  });
}
