import type { Client, FetchLike } from '@modelcontextprotocol/client';
import manifest from '../../../package.json' with { type: 'json' };
import { pause, SECOND, withDeadline } from '../../platform/clock.ts';
import { Fault, isOutage } from '../../platform/fault.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { shortened } from '../../workspace/text.ts';
import { whyUnreachable } from '../bounded.ts';
import { Access } from './access.ts';
import type { Connector } from './connector.ts';

const CONNECT_MS = 10 * SECOND;
const GOODBYE_MS = SECOND;
const MAX_RESPONSE_BYTES = 8 * 1024 * 1024;

/** For every request that the SDK makes, those to a sign-in server too. */
export function guardedFetch({ outbound }: UserScope, until: AbortSignal): FetchLike {
  return async (url, { method, headers, body, signal } = {}) => {
    const form = body instanceof URLSearchParams || typeof body === 'string' ? body.toString() : undefined;
    const response = await outbound.fetch(new URL(url), {
      method,
      headers: [...new Headers(headers)],
      body: form,
      signal: signal ? AbortSignal.any([signal, until]) : until,
    });
    let bytes = 0;
    const counted = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        bytes += chunk.length;
        if (bytes > MAX_RESPONSE_BYTES) throw new Error(`its answer is over ${MAX_RESPONSE_BYTES} bytes`);
        controller.enqueue(chunk);
      },
    });
    return new Response(response.body?.pipeThrough(counted), {
      status: response.status,
      headers: [...response.headers],
    });
  };
}

export function failureOf({ id }: Connector, access: Access, error: unknown, timedOut: boolean): Fault {
  if (error instanceof Fault && isOutage(error)) return error;
  const refused =
    error instanceof Error &&
    (error.name === 'UnauthorizedError' || ('status' in error && error.status === 401));
  const cause = timedOut
    ? 'it did not answer in time'
    : refused
      ? 'it refused our credentials, so the user must sign in to it again'
      : error instanceof Error && 'status' in error && typeof error.status === 'number'
        ? `it answered with the status ${error.status}`
        : whyUnreachable(error);
  return new Fault(
    'connector_failed',
    `The connector "${id}" failed: ${shortened(access.redact(cause), 500).replace(/\.$/, '')}.`,
  );
}

/** Connects for one piece of work, which a function that is frozen between calls must do anyway. Any failure is a fault. */
export async function withSession<T>(
  user: UserScope,
  connector: Connector,
  { signal: shift, ms }: { signal: AbortSignal; ms: number },
  work: (client: Client, options: { signal: AbortSignal; timeout: number }, access: Access) => Promise<T>,
): Promise<T> {
  const [sdk, access] = await Promise.all([
    import('@modelcontextprotocol/client'),
    Access.open(user, connector),
  ]);
  const { url, bearer, tokens } = access.secrets;
  if (connector.auth === 'oauth' && !tokens)
    throw new Fault('connector_failed', `The user has yet to sign in to the connector "${connector.id}".`);
  return withDeadline(shift, ms, async (signal) => {
    const authProvider =
      connector.auth === 'oauth' ? access.oauth() : bearer ? { token: async () => bearer } : undefined;
    const transport = new sdk.StreamableHTTPClientTransport(new URL(url), {
      authProvider,
      fetch: guardedFetch(user, signal),
    });
    const client = new sdk.Client({ name: 'wakeful', version: manifest.version });
    try {
      await client.connect(transport, { signal, timeout: CONNECT_MS });
      return await work(client, { signal, timeout: ms }, access);
    } catch (error) {
      throw failureOf(connector, access, error, signal.aborted);
    } finally {
      await Promise.race([transport.terminateSession().catch(() => undefined), pause(GOODBYE_MS, signal)]);
      await client.close().catch(() => undefined);
    }
  });
}
