import { MINUTE, pause, SECOND, unlessAborted, withDeadline } from '../platform/clock.ts';
import { errorFields, type Log } from '../platform/log.ts';

/**
 * Keeps a connection to a service open until the signal aborts. `connect` ends when the connection is lost, and must
 * close it when its own signal aborts.
 */
export async function stayConnected(
  channel: string,
  log: Log,
  signal: AbortSignal,
  connect: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  for (let waitMs = SECOND / 4; !signal.aborted; await pause(waitMs, signal)) {
    const startedAt = performance.now();
    await withDeadline(signal, Number.POSITIVE_INFINITY, (own) => unlessAborted(own, connect(own))).catch(
      (error: unknown) => log('warn', 'channel.connection_failed', { channel, ...errorFields(error) }),
    );
    waitMs = performance.now() - startedAt > MINUTE ? SECOND / 4 : Math.min(MINUTE, 2 * waitMs);
  }
}
