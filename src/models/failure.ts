const MESSAGE_CHARS = 200;

/**
 * Why a model gave no answer.
 * - `busy`: rate-limited, overloaded or unreachable; worth another try
 * - `slow`: it did not answer in time
 * - `off`: no try will help for now, as with a bad key or the provider's own spending limit
 * - `unusable`: this request was refused, or its answer was malformed
 * - `skipped`: it was not sent
 * - `spent`: the cap on this piece of work leaves no room for it
 */
export type FailureKind = 'busy' | 'slow' | 'off' | 'unusable' | 'skipped' | 'spent';

export class ModelFailure extends Error {
  override readonly name = 'ModelFailure';
  readonly kind: FailureKind;
  readonly retryAfterMs: number | undefined;

  constructor(kind: FailureKind, message: string, retryAfterMs?: number) {
    super(message.replace(/\s+/g, ' ').slice(0, MESSAGE_CHARS));
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

/** The fields of the AI SDK's `APICallError`. */
interface CallError extends Error {
  statusCode?: number;
  isRetryable?: boolean;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
}

function retryAfterMs(headers: Record<string, string> = {}): number | undefined {
  const after = headers['retry-after'] ?? '';
  const spellings = [
    Number(headers['retry-after-ms']),
    after ? Number(after) * 1000 : Number.NaN,
    Date.parse(after) - Date.now(),
  ];
  return spellings.find((ms) => ms >= 0);
}

export function failureOf(error: unknown): ModelFailure {
  if (error instanceof ModelFailure) return error;
  const { message, statusCode = 0, isRetryable, responseHeaders, responseBody = '' } = error as CallError;
  const told = statusCode >= 400 ? `HTTP ${statusCode}: ${message}` : String(message ?? error);
  if (
    [401, 402, 403, 404].includes(statusCode) ||
    /enforced_spend_limit_reached|insufficient_quota|credit balance is too low/.test(responseBody)
  ) {
    return new ModelFailure('off', told);
  }
  return isRetryable
    ? new ModelFailure('busy', told, retryAfterMs(responseHeaders))
    : new ModelFailure('unusable', told);
}
