/** Every code that a client can see in a problem document. They are stable. */
export type FaultCode =
  | 'invalid_request'
  | 'malformed_json'
  | 'invalid_path'
  | 'invalid_cursor'
  | 'invalid_settings'
  | 'address_refused'
  | 'token_missing'
  | 'token_expired'
  | 'token_invalid'
  | 'suspended'
  | 'not_found'
  | 'already_exists'
  | 'ambiguous_name'
  | 'illegal_transition'
  | 'dependency_cycle'
  | 'already_decided'
  | 'switched_off'
  | 'forgetting'
  | 'path_conflict'
  | 'idempotency_key_reused'
  | 'precondition_failed'
  | 'too_large'
  | 'unsupported_media_type'
  | 'limit_reached'
  | 'rate_limited'
  | 'connector_failed'
  | 'contended'
  | 'folder_in_use'
  | 'other_folder'
  | 'database_damaged'
  | 'file_unreadable'
  | 'format_too_new'
  | 'storage_full'
  | 'unavailable'
  | 'internal';

/** One field of a request that is at fault, in a form that a client can put in its own words. */
export interface FieldError {
  /** Its path, such as `schedule.at`. */
  field: string;
  code: 'invalid' | 'too_long' | 'too_short' | 'too_big' | 'too_small' | 'too_many';
  /** The bound that it passed. */
  limit?: number;
}

/** An error whose message is fit to show to the user or the model. */
export class Fault extends Error {
  override readonly name = 'Fault';
  readonly code: FaultCode;
  readonly retryAfterMs: number | undefined;
  readonly errors: FieldError[] | undefined;

  constructor(
    code: FaultCode,
    message: string,
    options?: ErrorOptions & { retryAfterMs?: number; errors?: FieldError[] },
  ) {
    super(message, options);
    this.code = code;
    this.retryAfterMs = options?.retryAfterMs;
    this.errors = options?.errors;
  }
}

export function isFault(error: unknown, ...codes: FaultCode[]): error is Fault {
  return error instanceof Fault && codes.includes(error.code);
}

/** The platform failed, not the request: the same work can succeed later. */
export function isOutage(error: unknown): boolean {
  return isFault(error, 'unavailable', 'storage_full', 'contended');
}

/** One file cannot be read or written as it stands. Work on other files can go on. */
export function isFileFault(error: unknown): error is Fault {
  return isFault(error, 'invalid_path', 'too_large', 'file_unreadable', 'path_conflict');
}

/** SQLite and Node give an error code. LanceDB gives only the operating system's message. */
export function isOutOfSpace(error: unknown): boolean {
  const codes = ['ENOSPC', 'EDQUOT', 'SQLITE_FULL', 'SQLITE_IOERR_SHMSIZE'];
  const words = /(No space left on device|quota exceeded|not enough space on the disk\.) \(os error \d+\)/;
  return codes.includes(systemCodeOf(error) ?? '') || words.test(messageOf(error));
}

export function diskFull(cause: unknown): Fault {
  const message =
    "The server's disk is full. What was saved before is safe. Free some space, then try again.";
  return new Fault('storage_full', message, { cause });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node or SQLite error, such as `ENOENT`. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
