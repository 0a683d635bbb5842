import type { Service } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { say } from '../core/say.ts';
import { Form } from '../parts/form.tsx';
import { confirm } from '../parts/sheet.tsx';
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
  return (
    <details class="card">
      <summary>{say('services.add')}</summary>
      <Form
        action={action}
        resets
        outcome={say('common.added')}
        onSubmit={(field) => addService(agent, field, others)}
      >
        <p>{say('services.about')}</p>
        <ServiceFields terms={{}} keyIs="optional" />
        <AddButton action={action} />
      </Form>
    </details>
  );
}

function Entry({ service }: { service: Service }) {
  const { agent, id, origin, access, secret } = service;
  const action = useAction();
  const removeKey = async () => {
    if (await confirm(say('services.askErase', { name: id }), say('services.erase')))
      await action.run(
        () => api.call('PATCH /v1/agents/{agent}/services/{id}', { agent, id, json: { secret: null } }),
        say('services.erased'),
      );
  };
  const remove = async () => {
    if (await confirm(say('common.askRemove', { name: id }), say('common.remove')))
      await action.run(() => api.call('DELETE /v1/agents/{agent}/services/{id}', { agent, id }));
  };
  return (
    <details class="card">
      <summary>
        <b>{id}</b> <small>{origin}</small>{' '}
        {access === 'write' && <span class="tag">{say('services.writes')}</span>}
      </summary>
      <Form action={action} outcome={say('common.saved')} onSubmit={(field) => changeService(service, field)}>
        <ServiceFields terms={service} keyIs={secret ? 'stored' : 'optional'} />
        <div class="row tight">
          <button type="submit" class="primary" disabled={action.isBusy}>
            {say('common.save')}
          </button>
          {secret && (
            <button type="button" onClick={removeKey}>
              {say('services.erase')}
            </button>
          )}
          <button type="button" class="danger" onClick={remove}>
            {say('common.remove')}
          </button>
        </div>
        <Outcome of={action} />
      </Form>
    </details>
  );
}
