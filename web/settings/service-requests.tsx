import { useState } from 'preact/hooks';
import type { Service, ServiceRequest } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { say } from '../core/say.ts';
import type { Fields } from '../parts/form.tsx';
import { Section } from '../parts/states.tsx';
import { GrantingForm } from './granting-form.tsx';
import { addService, changeService } from './save-service.ts';
import { ServiceFields } from './service-fields.tsx';
import { listServices } from './services.tsx';

/** The services that the agent has asked for. Nothing is shown while there are none. */
export function ServiceRequests({ agent }: { agent: string }) {
  const data = useData(agent, ['rights'], () =>
    Promise.all([api.list('GET /v1/agents/{agent}/service-requests', { agent }), listServices(agent)]),
  );
  const [outcome, setOutcome] = useState<string>();
  if (!data.value) return null;
  const [{ items: requests }, { items: services }] = data.value;
  if (requests.length === 0 && !outcome) return null;
  return (
    <Section title={say('requests.title')}>
      {requests.map((request) => (
        <Request key={request.id} request={request} services={services} onAnswer={setOutcome} />
      ))}
      <p class="outcome" role="status">
        {outcome}
      </p>
    </Section>
  );
}

interface RequestProps {
  request: ServiceRequest;
  services: Service[];
  onAnswer(outcome: string): void;
}

/** A request may be for more of a service that exists, such as the right to write, or its first key. */
function serviceMeant({ origin, secret }: ServiceRequest, services: Service[]): Service | undefined {
  const there = services.filter((service) => service.origin === origin);
  return (
    there.find((one) => one.secret?.name === secret?.name) ?? there.find((one) => !one.secret || !secret)
  );
}

function Request({ request, services, onAnswer }: RequestProps) {
  const { agent, id, origin, why, trust } = request;
  const { host } = new URL(origin);
  const known = serviceMeant(request, services);
  const access = known?.access === 'write' ? known.access : request.access;
  const secret = request.secret ?? known?.secret;
  const allow = async (field: Fields) => {
    await (known ? changeService(known, field) : addService(agent, field, services));
    onAnswer(say('requests.allowed'));
  };
  const decline = async () => {
    await api.call('POST /v1/agents/{agent}/service-requests/{id}/decline', { agent, id });
    onAnswer(say('requests.declined', { host }));
  };
  return (
    <GrantingForm
      label={say('requests.for', { host })}
      content={id}
      yes={[say('requests.allow'), allow]}
      no={[say('requests.decline'), decline]}
    >
      <b>{say('requests.ask', { host })}</b>
      <p>{why ? say('requests.why', { why }) : say('requests.stopped')}</p>
      {trust === 'untrusted' && <p class="note">{say('requests.outside')}</p>}
      <ServiceFields
        terms={{ ...known, origin, access, secret }}
        keyIs={known?.secret ? 'stored' : secret ? 'needed' : 'optional'}
      />
    </GrantingForm>
  );
}
