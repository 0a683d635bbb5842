import { type Change, Client, Unreachable } from '../../lib/client/index.ts';
import { currentToken } from './auth.ts';
import { HOME } from './place.ts';
import { State } from './state.ts';
import { stored } from './stored.ts';

const LOOK_MS = 4000;

export const api = new Client({ url: HOME, token: currentToken });

export const isOnline = new State(navigator.onLine);

/** What the last look found. */
export const changes = new State<Change[]>([]);

let cursor: string | undefined;
let looking = Promise.resolve();

/** Asks what has changed, so that whatever shows it loads it again. */
export function catchUp(): Promise<void> {
  looking = looking.then(async () => {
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

/** Tells the server where the device is, and in what language. */
export async function reportDevice(user: string): Promise<void> {
  await reportZone(user);
  await reportLanguage();
}

/** Only while the user has no language, so that one which they have chosen stays. */
async function reportLanguage(): Promise<void> {
  const { language } = await api.call('GET /v1/me');
  if (language === null && navigator.language)
    await api.call('PATCH /v1/me', { json: { language: navigator.language } });
}

/** Only when the device's zone is new, so that one which the user has chosen stays. */
async function reportZone(user: string): Promise<void> {
  const reported = stored<string>(`zone.${user}`);
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (reported.get() === timezone) return;
  await api.call('PATCH /v1/me', { json: { timezone } });
  reported.set(timezone);
}
