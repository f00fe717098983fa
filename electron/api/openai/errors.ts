// Every failure in OpenAI's shape, which its clients read to choose an exception and whether to try again.
import { describeFailure } from '../../lab/errors.ts';
import { Refusal, type RefusalCode } from '../../lab/serving/refusal.ts';

const RETRY_AFTER_SECONDS = 2;

const REFUSALS: Partial<Record<RefusalCode, number>> = { model_not_found: 404, queue_full: 429 };

const TYPES: Readonly<Record<number, string>> = { 429: 'rate_limit_error', 500: 'server_error' };

export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string | null,
    message: string,
    readonly param: string | null = null,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }

  get body(): object {
    const { message, param, code, status } = this;
    return { error: { message, type: TYPES[status] ?? 'invalid_request_error', param, code } };
  }
}

export function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (!(error instanceof Refusal)) return new HttpError(500, null, describeFailure(error));
  const { code, message, param } = error;
  const headers = code === 'queue_full' ? { 'retry-after': String(RETRY_AFTER_SECONDS) } : undefined;
  return new HttpError(REFUSALS[code] ?? 400, code, message, param, headers);
}
