/** One field of a request that did not pass validation. */
export interface FieldError {
  /** Its path, such as `schedule.at`. */
  field: string;
  code: 'invalid' | 'too_long' | 'too_short' | 'too_big' | 'too_small' | 'too_many';
  /** The bound that it passed. */
  limit?: number;
}

/** The server answered with an error status. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  /** The problem document's code, or `http_error` if something in front of the server answered. */
  readonly code: string;
  readonly retryAfterMs: number | undefined;
  /** The fields at fault, if the request did not pass validation. */
  readonly errors: FieldError[];

  constructor(
    status: number,
    code: string,
    detail: string,
    retryAfterMs?: number,
    errors: FieldError[] = [],
  ) {
    super(detail);
    this.status = status;
    this.code = code;
    this.retryAfterMs = retryAfterMs;
    this.errors = errors;
  }

  static async from(response: Response): Promise<ApiError> {
    const { status, statusText, headers } = response;
    const isProblem = headers.get('content-type')?.includes('problem+json');
    const text = await response.text();
    const {
      code = 'http_error',
      detail = `The server answered ${[status, statusText].join(' ').trim()}.`,
      errors,
    } = isProblem ? JSON.parse(text) : {};
    return new ApiError(status, code, detail, Number(headers.get('retry-after')) * 1000 || undefined, errors);
  }
}

/** No answer came. The request may have been carried out all the same. */
export class Unreachable extends Error {
  override readonly name = 'Unreachable';
}

/** Whether the same request may succeed later. */
export function isPassing(error: unknown): boolean {
  if (!(error instanceof ApiError)) return error instanceof Unreachable;
  return error.status === 429 ? error.code !== 'limit_reached' : [502, 503, 504].includes(error.status);
}
