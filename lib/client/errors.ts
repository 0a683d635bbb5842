/** The server answered with an error status. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  /** The problem document's code, or `http_error` if something in front of the server answered. */
  readonly code: string;
  readonly retryAfterMs: number | undefined;

  constructor(status: number, code: string, detail: string, retryAfterMs?: number) {
    super(detail);
    this.status = status;
    this.code = code;
    this.retryAfterMs = retryAfterMs;
  }

  static async from(response: Response): Promise<ApiError> {
    const { status, statusText, headers } = response;
    const isProblem = headers.get('content-type')?.includes('problem+json');
    const text = await response.text();
    const { code = 'http_error', detail = `The server answered ${[status, statusText].join(' ').trim()}.` } =
      isProblem ? JSON.parse(text) : {};
    return new ApiError(status, code, detail, Number(headers.get('retry-after')) * 1000 || undefined);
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
