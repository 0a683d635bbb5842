import { api } from '../core/api.ts';
import { Refusal } from '../core/explain.ts';
import { go, HOME } from '../core/place.ts';
import { say } from '../core/say.ts';
import { stored } from '../core/stored.ts';

const connecting = stored<{ agent: string; id: string }>('connecting', 'sessionStorage');

export async function startConnecting(agent: string, id: string): Promise<void> {
  const { authorizationUrl } = await api.call('POST /v1/agents/{agent}/connectors/{id}/authorize', {
    agent,
    id,
    json: { redirectUri: HOME },
  });
  // The address is the connector's to give.
  if (!/^https?:/.test(authorizationUrl)) throw new Refusal(say('connectors.noAddress'));
  connecting.set({ agent, id });
  location.assign(authorizationUrl);
}

/** Takes a connector's answer from the address. */
export async function finishConnecting({ searchParams }: URL): Promise<void> {
  const [begun, { code, state, iss, error }] = [connecting.get(), Object.fromEntries(searchParams)];
  connecting.set(undefined);
  if (!begun || !state) return;
  go('settings');
  if (!code) throw new Refusal(say('connectors.refused', { name: begun.id, error: error ?? '' }));
  await api.call('POST /v1/agents/{agent}/connectors/{id}/callback', {
    ...begun,
    json: { code, state, iss },
  });
}
