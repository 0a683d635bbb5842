import { useState } from 'preact/hooks';
import type { Service, ServiceRequest } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { submitted, useAction, useData } from '../core/data.ts';
import { Outcome, Section } from '../parts/states.tsx';
import { addService, changeService, type Field } from './save-service.ts';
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
    <Section title="The agent asks">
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
  const action = useAction();
  const { host } = new URL(origin);
  const known = serviceMeant(request, services);
  const access = known?.access === 'write' ? known.access : request.access;
  const secret = request.secret ?? known?.secret;
  const allow = async (field: Field) => {
    await (known ? changeService(known, field) : addService(agent, field, services));
    onAnswer('Allowed. Tell the agent to carry on.');
  };
  const decline = async () => {
    await api.call('POST /v1/agents/{agent}/service-requests/{id}/decline', { agent, id });
    onAnswer(`Declined. The agent cannot ask for ${host} again.`);
  };
  return (
    <form
      class="card approval"
      aria-label={`Request for ${host}`}
      onSubmit={submitted((field) => action.run(() => allow(field)))}
    >
      <b>Let its programs reach {host}?</b>
      <p>{why ? `It says: “${why}”` : 'A program tried to reach this address, and was stopped.'}</p>
      {trust === 'untrusted' && (
        <p class="note">
          The agent had read text from outside, so a stranger may be behind this. Allow it only if you know
          the address.
        </p>
      )}
      <ServiceFields
        terms={{ ...known, origin, access, secret }}
        keyIs={known?.secret ? 'stored' : secret ? 'needed' : 'optional'}
      />
      <div class="row">
        <button type="submit" class="primary" disabled={action.isBusy}>
          Allow
        </button>
        <button type="button" disabled={action.isBusy} onClick={() => action.run(decline)}>
          Decline
        </button>
      </div>
      <Outcome of={action} />
    </form>
  );
}
