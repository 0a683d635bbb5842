import { useState } from 'preact/hooks';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { HOME } from '../core/place.ts';
import { say } from '../core/say.ts';
import { type Fields, Form } from '../parts/form.tsx';
import { AddButton, Loaded } from '../parts/states.tsx';
import { startConnecting } from './connecting.ts';
import { ConnectorEntry } from './connector-entry.tsx';
import { CopyFrom } from './copy-from.tsx';

function authOf(field: Fields) {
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
        {say('connectors.clientId')}
        <input name="clientId" autocomplete="off" autocapitalize="off" />
      </label>
      <label>
        {say('connectors.clientSecret')}
        <input name="clientSecret" type="password" autocomplete="off" />
      </label>
      <label>
        {say('connectors.scopes')}
        <input name="scope" autocomplete="off" autocapitalize="off" />
      </label>
      <p class="note">
        {say('connectors.redirect')} <code>{HOME}</code>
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
  const add = async (field: Fields) => {
    const [id, url, auth] = [field('id'), field('url'), authOf(field)];
    await api.call('POST /v1/agents/{agent}/connectors', { agent, json: { id, url, auth } });
    setIsOauth(false);
    if (auth?.kind === 'oauth') await startConnecting(agent, id);
  };
  return (
    <>
      <Loaded data={data}>
        {({ items }) => items.map((one) => <ConnectorEntry key={one.id} connector={one} />)}
      </Loaded>
      <details class="card">
        <summary>{say('connectors.add')}</summary>
        <Form action={action} resets outcome={say('common.added')} onSubmit={add}>
          <label>
            {say('common.name')}
            <input name="id" placeholder="mail" required autocapitalize="off" />
            <small>{say('connectors.nameRule')}</small>
          </label>
          <label>
            {say('common.address')}
            <input name="url" type="url" placeholder="https://" required />
          </label>
          <label>
            {say('connectors.tokenIfAny')}
            <input name="token" type="password" autocomplete="off" />
          </label>
          <label class="setting">
            {say('connectors.oauth')}
            <input
              name="oauth"
              type="checkbox"
              onChange={({ currentTarget }) => setIsOauth(currentTarget.checked)}
            />
          </label>
          {isOauth && <OwnClientFields />}
          <AddButton action={action} />
        </Form>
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
