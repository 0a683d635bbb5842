import { whyUnreachable } from '../../platform/bounded-response.ts';
import { Fault, isOutage } from '../../platform/fault.ts';
import type { Access } from './access.ts';
import type { Connector } from './connector.ts';

const CAUSE_CHARS = 500;

/** The HTTP status behind one of the SDK's errors. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof Error && 'status' in error && typeof error.status === 'number'
    ? error.status
    : undefined;
}

/** The fault keeps no cause, which might hold a secret and be logged. */
export function failureOf({ id }: Connector, access: Access, error: unknown, timedOut: boolean): Fault {
  if (error instanceof Fault && isOutage(error)) return error;
  const cause = timedOut ? 'it did not answer in time' : causeOf(error);
  return new Fault(
    'connector_failed',
    `The connector "${id}" failed: ${access.excerpt(cause, CAUSE_CHARS).replace(/\.$/, '')}.`,
  );
}

function causeOf(error: unknown): string {
  const status = statusOf(error);
  if (status === 401 || (error instanceof Error && error.name === 'UnauthorizedError'))
    return 'it refused our credentials, so the user must sign in to it again';
  return status === undefined ? whyUnreachable(error) : `it answered with the status ${status}`;
}
