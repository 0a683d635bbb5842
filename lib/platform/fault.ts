/** Every code that a client can see in a problem document. They are stable. */
export type FaultCode =
  | 'invalid_request'
  | 'malformed_json'
  | 'invalid_path'
  | 'invalid_cursor'
  | 'invalid_settings'
  | 'token_missing'
  | 'token_expired'
  | 'token_invalid'
  | 'not_found'
  | 'already_exists'
  | 'switched_off'
  | 'forgetting'
  | 'path_conflict'
  | 'idempotency_key_reused'
  | 'precondition_failed'
  | 'too_large'
  | 'unsupported_media_type'
  | 'limit_reached'
  | 'contended'
  | 'folder_in_use'
  | 'file_unreadable'
  | 'format_too_new'
  | 'storage_full'
  | 'unavailable'
  | 'internal';

/** An error whose message is fit to show to the user or the model. */
export class Fault extends Error {
  override readonly name = 'Fault';
  readonly code: FaultCode;

  constructor(code: FaultCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function isFault(error: unknown, ...codes: FaultCode[]): error is Fault {
  return error instanceof Fault && codes.includes(error.code);
}

/** The platform failed, not the request: the same work can succeed later. */
export function isOutage(error: unknown): boolean {
  return isFault(error, 'unavailable', 'storage_full', 'contended');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node or SQLite error, such as `ENOENT`. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
