import type { ErrorHandler, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { Logger } from 'pino';
import { Missing, Refusal } from '../app/errors.ts';
import { BadInput } from '../logs/bad-input.ts';
import { safeText } from '../logs/read/redact.ts';
import { StoreError, Unreachable } from '../store/store-error.ts';

function statusOf(error: Error): HTTPException['status'] {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof Missing) return 404;
  if (error instanceof Unreachable) return 503;
  return error instanceof Refusal || error instanceof BadInput || error instanceof StoreError ? 400 : 500;
}

/** The one place where errors become responses. What was not written for users stays in the log. */
export function answerError(log: Logger): ErrorHandler {
  return (error, context) => {
    // A caller that hangs up in the middle of its body is no fault of the server's.
    const hungUp = 'code' in error && error.code === 'ECONNRESET' && context.req.raw.signal.aborted;
    const status = hungUp ? 400 : statusOf(error);
    if (status === 500) log.error({ stack: safeText(error.stack ?? '') }, safeText(error.message));
    return context.json(
      { error: status === 500 ? "Culprit failed. The server's log says why." : safeText(error.message) },
      status,
    );
  };
}

export function limitedTo(mebibytes: number): MiddlewareHandler {
  const limit = bodyLimit({
    maxSize: mebibytes * 2 ** 20,
    onError() {
      throw new HTTPException(413, { message: `The request is past the limit of ${mebibytes} MiB.` });
    },
  });
  return (context, next) => {
    // The limit copies a request that states no length, and the Node adapter's own kind of request can't be copied.
    const { url, method, headers, body, signal } = context.req.raw;
    context.req.raw = new Request(url, { method, headers, body, signal, duplex: 'half' });
    return limit(context, next);
  };
}
