import type { Service } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { submitted, useAction, useData } from '../core/data.ts';
import { AddButton, Loaded, Outcome } from '../parts/states.tsx';
import { CopyFrom } from './copy-from.tsx';
import { addService, changeService } from './save-service.ts';
import { ServiceFields } from './service-fields.tsx';

export const listServices = (agent: string) => api.list('GET /v1/agents/{agent}/services', { agent });

export function Services({ agent }: { agent: string }) {
  const data = useData(agent, ['rights'], () => listServices(agent));
  return (
    <Loaded data={data}>
      {({ items }) => (
        <>
          {items.map((service) => (
            <Entry key={service.id} service={service} />
          ))}
          <NewService agent={agent} others={items} />
          <CopyFrom
            agent={agent}
            noun="service"
            had={items.map(({ id }) => id)}
            list={listServices}
            copy={(from, id) =>
              api.call('POST /v1/agents/{agent}/services/{id}/copy', { agent: from, id, json: { to: agent } })
            }
          />
        </>
      )}
    </Loaded>
  );
}

function NewService({ agent, others }: { agent: string; others: Service[] }) {
  const action = useAction();
  const add = submitted((field, form) =>
    action.run(() => addService(agent, field, others).then(() => form.reset()), 'Added.'),
  );
  return (
    <details class="card">
      <summary>Add a service</summary>
      <form onSubmit={add}>
        <p>The agent’s programs can reach a website or an API only if you add it here.</p>
        <ServiceFields terms={{}} keyIs="optional" />
        <AddButton action={action} />
      </form>
    </details>
  );
}

function Entry({ service }: { service: Service }) {
  const { agent, id, origin, access, secret } = service;
  const action = useAction();
  const save = submitted((field, form) =>
    action.run(async () => {
      await changeService(service, field);
      for (const input of form.querySelectorAll<HTMLInputElement>('[type=password]')) input.value = '';
    }, 'Saved.'),
  );
  const removeKey = () =>
    confirm(`Erase the key of ${id}?`) &&
    action.run(
      () => api.call('PATCH /v1/agents/{agent}/services/{id}', { agent, id, json: { secret: null } }),
      'The key is erased.',
    );
  const remove = () =>
    confirm(`Remove ${id}?`) &&
    action.run(() => api.call('DELETE /v1/agents/{agent}/services/{id}', { agent, id }));
  return (
    <details class="card">
      <summary>
        <b>{id}</b> <small>{origin}</small> {access === 'write' && <span class="tag">Makes changes</span>}
      </summary>
      <form onSubmit={save}>
        <ServiceFields terms={service} keyIs={secret ? 'stored' : 'optional'} />
        <div class="row tight">
          <button type="submit" class="primary" disabled={action.isBusy}>
            Save
          </button>
          {secret && (
            <button type="button" onClick={removeKey}>
              Erase key
            </button>
          )}
          <button type="button" class="danger" onClick={remove}>
            Remove
          </button>
        </div>
        <Outcome of={action} />
      </form>
    </details>
  );
}
