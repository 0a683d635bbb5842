import { APIError } from '@anthropic-ai/sdk';
import { messageOf } from '../platform/fault.ts';
import { retryAfterMs } from '../platform/retry-after.ts';
import type { ModelError } from './model.ts';

const MAX_MESSAGE_CHARS = 500;

/** An error inside a stream has a type and no status. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
  // These two are Bedrock's error types.
  validationException: 400,
  throttlingException: 429,
};

export function classify(error: unknown): ModelError {
  // The SDK parses a tool call's input as it streams, and throws if that is not JSON.
  if (error instanceof Error && error.cause instanceof SyntaxError)
    return { kind: 'malformed', message: 'Invalid JSON.' };
  if (!(error instanceof APIError)) return { kind: 'passing', message: messageOf(error) };
  const message = (error.apiMessage ?? error.message).slice(0, MAX_MESSAGE_CHARS);
  return {
    kind: kindOf(error),
    message,
    retryAfterMs: error.headers && retryAfterMs(error.headers, Date.now()),
  };
}

function kindOf(error: APIError): ModelError['kind'] {
  // A spend limit comes as a 429 too, but no wait clears it.
  if (error.errorCode?.endsWith('spend_limit_reached')) return 'billing';
  const status = error.status ?? STATUS_OF_TYPE[error.type ?? ''] ?? 500;
  switch (status) {
    case 400:
      return kindOfRejection(error.message);
    case 401:
    case 403:
      return 'key_refused';
    case 402:
      return 'billing';
    case 404:
      return 'unknown_model';
    case 413:
      return 'too_long';
    case 429:
      return 'rate_limited';
    default:
      return status === 408 || status === 409 || status >= 500 ? 'passing' : 'rejected';
  }
}

/**
 * The API has no codes for these rejections. If its wording changes they count as `rejected`, which also ends
 * the epoch.
 */
function kindOfRejection(message: string): ModelError['kind'] {
  if (/(prompt|input) is too long|exceeds? (the )?(available )?context/i.test(message)) return 'too_long';
  if (/bound to a different conversation|signature|thinking. block/i.test(message)) return 'stale_thinking';
  if (/credit balance|usage limits?/i.test(message)) return 'billing';
  return 'rejected';
}
