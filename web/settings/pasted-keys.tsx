import { useState } from 'preact/hooks';
import type { PastedKey, Service } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { submitted, useAction, useData } from '../core/data.ts';
import { Outcome, Section } from '../parts/states.tsx';
import { addService, changeService, type Field } from './save-service.ts';
import { ServiceFields } from './service-fields.tsx';
import { listServices } from './services.tsx';

/** The keys that the owner pasted in chat and may store. Nothing is shown while there are none. */
export function PastedKeys({ agent }: { agent: string }) {
  const data = useData(agent, ['rights'], () =>
    Promise.all([api.list('GET /v1/agents/{agent}/pasted-keys', { agent }), listServices(agent)]),
  );
  const [outcome, setOutcome] = useState<string>();
  if (!data.value) return null;
  const [{ items: offers }, { items: services }] = data.value;
  if (offers.length === 0 && !outcome) return null;
  return (
    <Section title="Keys from your chat">
      {offers.map((offer) => (
        <Offer key={offer.id} offer={offer} services={services} onAnswer={setOutcome} />
      ))}
      <p class="outcome" role="status">
        {outcome}
      </p>
    </Section>
  );
}

interface OfferProps {
  offer: PastedKey;
  services: Service[];
  onAnswer(outcome: string): void;
}

function Offer({ offer, services, onAnswer }: OfferProps) {
  const { agent, id, ending, origin } = offer;
  const action = useAction();
  // An API may need two keys, so only one that goes in the same place is replaced.
  const known = services.find(
    ({ secret, ...service }) =>
      service.origin === origin && (!secret || secret.in.toLowerCase() === offer.in.toLowerCase()),
  );
  const name = ending ? `the key that ends in ${ending}` : 'the key that you pasted';
  const store = async (field: Field) => {
    await (known ? changeService(known, field, id) : addService(agent, field, services, id));
    onAnswer('Stored. Tell the agent to carry on.');
  };
  const decline = async () => {
    await api.call('DELETE /v1/agents/{agent}/pasted-keys/{id}', { agent, id });
    onAnswer('Not stored.');
  };
  return (
    <form
      class="card approval"
      aria-label={`Store ${name}`}
      onSubmit={submitted((field) => action.run(() => store(field)))}
    >
      <b>Store {name}?</b>
      <p>
        {known?.secret
          ? 'It replaces the key that is stored for this address.'
          : 'The agent’s programs can then use it at this address.'}
      </p>
      <ServiceFields
        terms={{
          ...known,
          origin: origin ?? undefined,
          secret: { name: known?.secret?.name ?? '', in: offer.in },
        }}
        keyIs="pasted"
      />
      <div class="row">
        <button type="submit" class="primary" disabled={action.isBusy}>
          Store
        </button>
        <button type="button" disabled={action.isBusy} onClick={() => action.run(decline)}>
          Don’t store
        </button>
      </div>
      <Outcome of={action} />
    </form>
  );
}
