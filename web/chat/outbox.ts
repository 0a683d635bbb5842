import { ApiError, isPassing, type NewMessage, newKey } from '../../lib/client/index.ts';
import { api, catchUp, changes } from '../core/api.ts';
import { signedIn } from '../core/auth.ts';
import { explain } from '../core/data.ts';
import { State } from '../core/state.ts';
import { stored } from '../core/stored.ts';

/** It keeps its key through every try, reload and tab, so the server takes it once. */
export interface Outgoing {
  key: string;
  user: string | undefined;
  agent: string;
  session: string;
  text: string;
  replyTo?: string;
  fileCount: number;
  /** Set once it is accepted. */
  runId?: string;
  /** Set if it was refused. */
  problem?: string;
}

const kept = stored<Outgoing[]>('outbox');

/** By key. They are too large to keep past the page. */
const files = new Map<string, NonNullable<NewMessage['files']>>();

export const outbox = new State(kept.get() ?? []);

function update(change: (all: Outgoing[]) => Outgoing[]): void {
  const all = change(kept.get() ?? []);
  kept.set(all);
  outbox.set(all);
}

export function discard(key: string): void {
  files.delete(key);
  update((all) => all.filter((one) => one.key !== key));
}

export function post(
  message: Pick<Outgoing, 'agent' | 'session' | 'text' | 'replyTo'>,
  attached: NonNullable<NewMessage['files']>,
): void {
  const key = newKey();
  files.set(key, attached);
  update((all) => [...all, { ...message, key, user: signedIn.value, fileCount: attached.length }]);
  void flush();
}

let isFlushing = false;

/** In order. It stops at the first that may yet go through. */
async function flush(): Promise<void> {
  const next = () =>
    kept.get()?.find(({ user, runId, problem }) => user === signedIn.value && !runId && !problem);
  if (isFlushing) return;
  isFlushing = true;
  for (let message = next(); message; message = next()) {
    const { key } = message;
    const outcome = await send(message);
    if (!outcome) break;
    update((all) => all.map((one) => (one.key === key && !one.runId ? { ...one, ...outcome } : one)));
    void catchUp();
  }
  isFlushing = false;
}

async function send({
  key,
  agent,
  session,
  text,
  replyTo,
  fileCount,
}: Outgoing): Promise<Partial<Outgoing> | undefined> {
  if (fileCount > 0 && !files.has(key))
    return { problem: 'The page was closed before its files were sent. Attach them again.' };
  try {
    return { runId: (await api.send(agent, { key, session, text, replyTo, files: files.get(key) })).id };
  } catch (error) {
    return isPassing(error) || (error instanceof ApiError && error.status === 401)
      ? undefined
      : { problem: explain(error) };
  }
}

/** Tries again whenever the server has been heard from. */
export function keepSending(signal: AbortSignal): void {
  update((all) => all.filter(({ runId }) => !runId));
  signal.addEventListener('abort', changes.listen(flush));
  addEventListener('storage', () => outbox.set(kept.get() ?? []), { signal });
}
