import { whyUnreachable } from '../../platform/bounded-response.ts';
import { Fault, isOutage } from '../../platform/fault.ts';
import type { Access } from './access.ts';
import type { Connector } from './connector.ts';

const CAUSE_CHARS = 500;

/** The connector will not work until its owner signs in to it, or gives it another key. */
export class SignInNeeded extends Fault {
  constructor(message: string) {
    super('connector_failed', message);
  }
}

/** The HTTP status behind one of the SDK's errors. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof Error && 'status' in error && typeof error.status === 'number'
    ? error.status
    : undefined;
}

/** The fault keeps no cause, which might hold a secret and be logged. */
export function failureOf({ id }: Connector, access: Access, error: unknown, timedOut: boolean): Fault {
  if (error instanceof Fault && isOutage(error)) return error;
  if (!timedOut && isUnauthorized(error))
    return new SignInNeeded(
      `The connector "${id}" failed: it refused our credentials, so the user must sign in to it again.`,
    );
  const cause = timedOut ? 'it did not answer in time' : causeOf(error);
  return new Fault(
    'connector_failed',
    `The connector "${id}" failed: ${access.excerpt(cause, CAUSE_CHARS).replace(/\.$/, '')}.`,
  );
}

function isUnauthorized(error: unknown): boolean {
  return statusOf(error) === 401 || (error instanceof Error && error.name === 'UnauthorizedError');
}

function causeOf(error: unknown): string {
  const status = statusOf(error);
  return status === undefined ? whyUnreachable(error) : `it answered with the status ${status}`;
}
