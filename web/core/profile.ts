import { useEffect } from 'preact/hooks';
import type { Agent, Me } from '../../lib/client/index.ts';
import { api } from './api.ts';
import { type Data, useData } from './data.ts';
import { language, say } from './say.ts';
import { State, useShared } from './state.ts';
import { agentName, zoneName } from './words.ts';

export const deviceZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The signed-in user's settings, once they are known. */
export const profile = new State<Me | undefined>(undefined);

/** Keeps `profile` and the app's language up to date. */
export function useProfile(): Data<Me> {
  const data = useData('me', ['me'], loadProfile, { offline: 'me' });
  useEffect(() => {
    profile.set(data.value);
    const tag = data.value?.language;
    if (tag && tag !== language.value) language.set(tag);
  }, [data.value]);
  return data;
}

/** The device fills in only what nobody has chosen yet. */
async function loadProfile(): Promise<Me> {
  const me = await api.call('GET /v1/me');
  const json = {
    ...(!me.timezoneIsSet && { timezone: deviceZone() }),
    ...(me.language === null && navigator.language && { language: navigator.language }),
  };
  // A zone or a language that the server does not know must not keep the user out.
  return Object.keys(json).length > 0 ? api.call('PATCH /v1/me', { json }).catch(() => me) : me;
}

export const agents = new State<Agent[]>([]);

/** Gives an agent's name, or nothing for a user who has only one. */
export function useAgentLabel(): (id: string) => string | undefined {
  const all = useShared(agents);
  return (id) => (all.length > 1 ? agentName(all.find((one) => one.id === id) ?? { name: id }) : undefined);
}

/** A date and time are typed in the device's zone. Their label says so if the user has chosen another. */
export function inDeviceZone(label: string): string {
  const [here, chosen = here] = [deviceZone(), profile.value?.timezone];
  return chosen === here ? label : say('timing.inZone', { label, zone: zoneName(here) });
}
