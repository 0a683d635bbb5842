import { useState } from 'preact/hooks';
import type { PastedKey, Service } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { say } from '../core/say.ts';
import type { Fields } from '../parts/form.tsx';
import { Section } from '../parts/states.tsx';
import { GrantingForm } from './granting-form.tsx';
import { addService, changeService } from './save-service.ts';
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
    <Section title={say('keys.title')}>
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
  // An API may need two keys, so only one that goes in the same place is replaced.
  const known = services.find(
    ({ secret, ...service }) =>
      service.origin === origin && (!secret || secret.in.toLowerCase() === offer.in.toLowerCase()),
  );
  const title = ending ? say('keys.storeEnding', { ending }) : say('keys.storePasted');
  const store = async (field: Fields) => {
    await (known ? changeService(known, field, id) : addService(agent, field, services, id));
    onAnswer(say('keys.stored'));
  };
  const decline = async () => {
    await api.call('DELETE /v1/agents/{agent}/pasted-keys/{id}', { agent, id });
    onAnswer(say('keys.notStored'));
  };
  return (
    <GrantingForm
      label={title}
      content={id}
      yes={[say('keys.store'), store]}
      no={[say('keys.dontStore'), decline]}
    >
      <b>{title}</b>
      <p>{known?.secret ? say('keys.replaces') : say('keys.usable')}</p>
      <ServiceFields
        terms={{
          ...known,
          origin: origin ?? undefined,
          secret: { name: known?.secret?.name ?? '', in: offer.in },
        }}
        keyIs="pasted"
      />
    </GrantingForm>
  );
}
