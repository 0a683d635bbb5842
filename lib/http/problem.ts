import { STATUS_CODES } from 'node:http';
import { z } from '@hono/zod-openapi';
import { HTTPException } from 'hono/http-exception';
import { Fault, type FaultCode } from '../platform/fault.ts';

const STATUS: Record<FaultCode, number> = {
  invalid_request: 400,
  malformed_json: 400,
  invalid_path: 400,
  invalid_cursor: 400,
  address_refused: 400,
  token_missing: 401,
  token_expired: 401,
  token_invalid: 401,
  suspended: 403,
  not_found: 404,
  already_exists: 409,
  ambiguous_name: 409,
  illegal_transition: 409,
  dependency_cycle: 409,
  already_decided: 409,
  switched_off: 409,
  forgetting: 503,
  path_conflict: 409,
  idempotency_key_reused: 409,
  precondition_failed: 412,
  too_large: 413,
  unsupported_media_type: 415,
  limit_reached: 429,
  rate_limited: 429,
  other_folder: 421,
  connector_failed: 424,
  invalid_settings: 500,
  folder_in_use: 500,
  database_damaged: 500,
  file_unreadable: 500,
  format_too_new: 500,
  internal: 500,
  contended: 503,
  unavailable: 503,
  storage_full: 507,
};

const FieldError = z
  .object({
    field: z.string(),
    code: z.enum(['invalid', 'too_long', 'too_short', 'too_big', 'too_small', 'too_many']),
    limit: z.number().optional(),
  })
  .openapi('FieldError');

export const Problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.number(),
    code: z.string(),
    detail: z.string(),
    errors: z.array(FieldError).optional(),
  })
  .openapi('Problem');

export function toFault(error: unknown): Fault {
  if (error instanceof Fault) return error;
  // Hono's body validator raises the 400 and the 415.
  if (error instanceof HTTPException && error.status === 400) {
    return new Fault('malformed_json', 'The request body is not valid JSON.');
  }
  if (error instanceof HTTPException && error.status === 415) {
    return new Fault('unsupported_media_type', 'Send the body with "Content-Type: application/json".');
  }
  return new Fault('internal', 'Something went wrong on the server. Its log has the details.', {
    cause: error,
  });
}

/** Builds an RFC 9457 problem document. Clients branch on `code`. */
export function problemOf({ code, message, errors }: Fault, status = STATUS[code]) {
  return {
    type: 'about:blank',
    title: STATUS_CODES[status],
    status,
    code,
    detail: message,
    ...(errors && { errors }),
  };
}

export function problemResponse(fault: Fault): Response {
  const problem = problemOf(fault);
  const [{ status }, { retryAfterMs = 1 }] = [problem, fault];
  const headers = new Headers({ 'content-type': 'application/problem+json' });
  if (status === 401) headers.set('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) headers.set('retry-after', String(Math.ceil(retryAfterMs / 1000)));
  return new Response(JSON.stringify(problem), { status, headers });
}
