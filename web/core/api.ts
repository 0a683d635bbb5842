import { type Change, Client, Unreachable } from '../../lib/client/index.ts';
import { currentToken } from './auth.ts';
import { HOME } from './place.ts';
import { State } from './state.ts';

const LOOK_MS = 4000;

export const api = new Client({ url: HOME, token: currentToken });

export const isOnline = new State(navigator.onLine);

/** While the account is being erased, nothing is asked. */
export const isLeaving = new State(false);

/** What the last look found. */
export const changes = new State<Change[]>([]);

let cursor: string | undefined;
let looking = Promise.resolve();

/** Asks what has changed, so that whatever shows it loads it again. */
export function catchUp(): Promise<void> {
  looking = looking.then(async () => {
    if (isLeaving.value) return;
    try {
      const { items, nextCursor } = await api.call('GET /v1/changes', {
        query: { cursor },
        signal: AbortSignal.timeout(15_000),
      });
      cursor = nextCursor;
      isOnline.set(true);
      changes.set(items);
    } catch (error) {
      if (error instanceof Unreachable || error instanceof DOMException) isOnline.set(false);
    }
  });
  return looking;
}

/** Nothing is asked while the page is out of sight. */
export async function keepUp(signal: AbortSignal): Promise<void> {
  const look = () => (document.hidden ? undefined : catchUp());
  addEventListener('online', look, { signal });
  addEventListener('offline', () => isOnline.set(false), { signal });
  document.addEventListener('visibilitychange', look, { signal });
  while (!signal.aborted) {
    await look();
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
  }
}
