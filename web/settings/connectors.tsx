import { useState } from 'preact/hooks';
import type { Connector } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { submitted, useAction, useData } from '../core/data.ts';
import { go, HOME } from '../core/place.ts';
import { stored } from '../core/stored.ts';
import { AddButton, Loaded, Outcome } from '../parts/states.tsx';
import { CopyFrom } from './copy-from.tsx';

const EFFECTS = [
  ['send', 'May send'],
  ['draft', 'Only drafts'],
  ['read', 'Only reads'],
] as const;

const connecting = stored<{ agent: string; id: string }>('connecting', 'sessionStorage');

async function startConnecting(agent: string, id: string): Promise<void> {
  const { authorizationUrl } = await api.call('POST /v1/agents/{agent}/connectors/{id}/authorize', {
    agent,
    id,
    json: { redirectUri: HOME },
  });
  // The address is the connector's to give.
  if (!/^https?:/.test(authorizationUrl)) throw new Error('The connector gave no web address to sign in at.');
  connecting.set({ agent, id });
  location.assign(authorizationUrl);
}

/** Takes a connector's answer from the address. */
export async function finishConnecting({ searchParams }: URL): Promise<void> {
  const [begun, { code, state, iss, error }] = [connecting.get(), Object.fromEntries(searchParams)];
  connecting.set(undefined);
  if (!begun || !state) return;
  go('settings');
  if (!code) throw new Error(`${begun.id} was not connected (${error}).`);
  await api.call('POST /v1/agents/{agent}/connectors/{id}/callback', {
    ...begun,
    json: { code, state, iss },
  });
}

function authOf(field: (name: string) => string) {
  const [token, clientId, clientSecret, scope] = ['token', 'clientId', 'clientSecret', 'scope'].map(
    (name) => field(name) || undefined,
  );
  if (field('oauth')) return { kind: 'oauth' as const, clientId, clientSecret, scope };
  return token ? { kind: 'bearer' as const, token } : undefined;
}

function OwnClientFields() {
  return (
    <>
      <label>
        Client id, if the service gave you one
        <input name="clientId" autocomplete="off" autocapitalize="off" />
      </label>
      <label>
        Client secret, if it has one
        <input name="clientSecret" type="password" autocomplete="off" />
      </label>
      <label>
        Scopes, if it needs any
        <input name="scope" autocomplete="off" autocapitalize="off" />
      </label>
      <p class="note">
        If the service asks for a redirect address, give it <code>{HOME}</code>
      </p>
    </>
  );
}

const listConnectors = (agent: string) => api.list('GET /v1/agents/{agent}/connectors', { agent });

async function copyConnector(from: string, id: string, to: string): Promise<void> {
  const { auth } = await api.call('POST /v1/agents/{agent}/connectors/{id}/copy', {
    agent: from,
    id,
    json: { to },
  });
  if (auth === 'oauth') await startConnecting(to, id);
}

export function Connectors({ agent }: { agent: string }) {
  const [data, action] = [useData(agent, ['rights'], () => listConnectors(agent)), useAction()];
  const [isOauth, setIsOauth] = useState(false);
  const add = async (field: (name: string) => string, form: HTMLFormElement) => {
    const [id, url, auth] = [field('id'), field('url'), authOf(field)];
    await api.call('POST /v1/agents/{agent}/connectors', { agent, json: { id, url, auth } });
    form.reset();
    setIsOauth(false);
    if (auth?.kind === 'oauth') await startConnecting(agent, id);
  };
  return (
    <>
      <Loaded data={data}>{({ items }) => items.map((one) => <Entry key={one.id} connector={one} />)}</Loaded>
      <details class="card">
        <summary>Add an MCP server</summary>
        <form onSubmit={submitted((field, form) => action.run(() => add(field, form), 'Added.'))}>
          <label>
            Name
            <input name="id" placeholder="mail" required autocapitalize="off" />
          </label>
          <label>
            Address
            <input name="url" type="url" placeholder="https://" required />
          </label>
          <label>
            Token, if it takes one
            <input name="token" type="password" autocomplete="off" />
          </label>
          <label class="setting">
            Sign in with OAuth instead
            <input
              name="oauth"
              type="checkbox"
              onChange={({ currentTarget }) => setIsOauth(currentTarget.checked)}
            />
          </label>
          {isOauth && <OwnClientFields />}
          <AddButton action={action} />
        </form>
      </details>
      <CopyFrom
        agent={agent}
        noun="connector"
        had={data.value?.items.map(({ id }) => id) ?? []}
        list={listConnectors}
        copy={(from, id) => copyConnector(from, id, agent)}
      />
    </>
  );
}

function Entry({ connector: { agent, id, origin, auth, problem, advice } }: { connector: Connector }) {
  const [data, action] = [
    useData(id, ['rights'], () => api.call('GET /v1/agents/{agent}/connectors/{id}', { agent, id })),
    useAction(),
  ];
  const mark = (tool: string, index: number) =>
    action.run(
      () =>
        api
          .call('PATCH /v1/agents/{agent}/connectors/{id}', {
            agent,
            id,
            json: { tools: { [tool]: { effect: EFFECTS[index]?.[0] ?? 'send' } } },
          })
          .then(data.reload),
      'Saved.',
    );
  const remove = () =>
    confirm(`Remove ${id}?`) &&
    action.run(() => api.call('DELETE /v1/agents/{agent}/connectors/{id}', { agent, id }));
  return (
    <details class="card">
      <summary>
        <b>{id}</b> <small>{origin}</small> {problem && <span class="tag problem">Not working</span>}
      </summary>
      {problem && (
        <details class="note problem">
          <summary>{advice}</summary>
          {problem}
        </details>
      )}
      {data.value?.tools.map(({ name, mark: given }) => (
        <label key={name} class="setting">
          <code>{name}</code>
          <select
            value={given?.effect ?? 'send'}
            onChange={({ currentTarget }) => mark(name, currentTarget.selectedIndex)}
          >
            {EFFECTS.map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </label>
      ))}
      {data.value?.unusableTools.map(({ name, problem: reason }) => (
        <p key={name} class="note problem">
          <code>{name}</code> cannot be used. {reason}
        </p>
      ))}
      <div class="row">
        {auth === 'oauth' && (
          <button type="button" onClick={() => action.run(() => startConnecting(agent, id))}>
            Sign in
          </button>
        )}
        <button
          type="button"
          onClick={() =>
            action.run(
              () =>
                api.call('POST /v1/agents/{agent}/connectors/{id}/refresh', { agent, id }).then(data.reload),
              'It answers.',
            )
          }
        >
          Check
        </button>
        <button type="button" class="danger" onClick={remove}>
          Remove
        </button>
      </div>
      <Outcome of={action} />
    </details>
  );
}
