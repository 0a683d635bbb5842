import type { RunContext } from '../../core/runs/contexts.ts';
import type { Connector } from './connector.ts';
import { Session } from './session.ts';

/** Each worker has its own signal, which aborts when it lets go of its run, so no other worker finds its sessions. */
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

/** A worker has one run at a time, so all of its sessions belong to that run. */
export async function closeSessions(worker: AbortSignal): Promise<void> {
  const sessions = sessionsByWorker.get(worker);
  const open = [...(sessions?.values() ?? [])];
  sessions?.clear();
  await Promise.all(open.map((session) => session.close()));
}
