import type { RunContext } from '../../core/runs/contexts.ts';
import type { Connector } from './connector.ts';
import { Session } from './session.ts';

/** A worker's signal is its own, and aborts when it lets go of its run. So no other worker can find these. */
const sessionsByWorker = new WeakMap<AbortSignal, Map<string, Session>>();

/** The run's session with a connector. It lasts until the run ends, or this worker stops working on it. */
export function sessionOf(context: RunContext, connector: Connector): Session {
  const { user, runId, signal } = context;
  const sessions = sessionsByWorker.get(signal) ?? new Map<string, Session>();
  if (!sessionsByWorker.has(signal)) {
    sessionsByWorker.set(signal, sessions);
    signal.addEventListener('abort', () => void closeSessions(signal), { once: true });
  }
  // A connector that was removed and added again may be another server.
  const key = user.cacheKey(runId, connector.agent, connector.id, String(connector.createdAt));
  const session = sessions.get(key) ?? new Session(user, connector);
  sessions.set(key, session);
  return session;
}

/** A worker has one run at a time, so these are all that run's. */
export async function closeSessions(worker: AbortSignal): Promise<void> {
  const sessions = sessionsByWorker.get(worker);
  const open = [...(sessions?.values() ?? [])];
  sessions?.clear();
  await Promise.all(open.map((session) => session.close()));
}
