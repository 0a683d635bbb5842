import { clear, createStore, del, entries, set } from 'idb-keyval';
import { useLayoutEffect, useState } from 'preact/hooks';
import { State } from './state.ts';

interface Row {
  user: string;
  value: unknown;
}

const store = createStore('wakeful', 'kept');
const tabs = new BroadcastChannel('wakeful.kept');

/** Whose the values are. */
let owner: string | undefined;
let isSuspended = false;
const values = new Map<string, unknown>();

/** The name that was last written, here or in another tab. */
const written = new State('');

/** A browser may refuse to store anything, and then a value lasts as long as the page. */
const ifAllowed = <T>(work: () => Promise<T>) =>
  Promise.resolve()
    .then(work)
    .catch(() => undefined);

function note(name: string, value: unknown): void {
  if (value === undefined) values.delete(name);
  else values.set(name, value);
  written.set(name);
}

tabs.addEventListener('message', ({ data }: MessageEvent<Row & { name: string }>) => {
  if (data.user === owner) note(data.name, data.value);
});

/** What this device keeps for the signed-in user: drafts, unsent messages, and history for when it is offline. */
export const kept = {
  /** The caller knows what it stored under the name. */
  get: <T>(name: string) => values.get(name) as T | undefined,

  names: (prefix: string) => [...values.keys()].filter((name) => name.startsWith(prefix)).sort(),

  set(name: string, value: unknown): void {
    note(name, value);
    const user = owner;
    if (isSuspended || user === undefined) return;
    void ifAllowed(() => (value === undefined ? del(name, store) : set(name, { user, value }, store)));
    tabs.postMessage({ name, user, value });
  },

  drop(prefix: string): void {
    for (const name of kept.names(prefix)) kept.set(name, undefined);
  },

  listen: (prefix: string, listener: () => void) =>
    written.listen(() => written.value.startsWith(prefix) && listener()),
};

/** Loads a user's values, and erases anyone else's. The same user gets back what was suspended. */
export async function openKept(user: string): Promise<void> {
  const suspended = isSuspended && user === owner ? [...values] : [];
  const rows = (await ifAllowed(() => entries<string, Row>(store))) ?? [];
  values.clear();
  [owner, isSuspended] = [user, false];
  for (const [name, row] of rows) {
    if (row.user === user) values.set(name, row.value);
    else await ifAllowed(() => del(name, store));
  }
  for (const [name, value] of suspended) kept.set(name, value);
}

/** Erases everything from the device's storage. It stays in the page's memory, in case the same user signs in again. */
export async function suspendKept(): Promise<void> {
  isSuspended = true;
  await ifAllowed(() => clear(store));
}

/** Renders again whenever a name with this prefix is written. */
export function useKept(prefix: string): void {
  const [, setRound] = useState(0);
  useLayoutEffect(() => kept.listen(prefix, () => setRound((round) => round + 1)), [prefix]);
}

/** What the user has begun and not yet sent. It outlasts a reload and a change of screen. */
export function useDraft<T>(name: string) {
  const key = `draft/${name}`;
  useKept(key);
  const change = (next: (last: T | undefined) => T | undefined) => kept.set(key, next(kept.get<T>(key)));
  return [kept.get<T>(key), change] as const;
}
