import { api } from '../core/api.ts';
import { useAction } from '../core/data.ts';
import { Outcome } from '../parts/states.tsx';

interface Span {
  days: string[];
  from: string;
  until: string;
}

interface Ruling {
  id: string;
  heading: string;
  text: string;
  waived: boolean;
  reading: { forbids: ('delete' | 'send')[]; everything: boolean; subjects: string[]; times?: Span[] } | null;
}

const ACTS = { delete: 'deleting', send: 'sending' };

function effectOf({ waived, reading }: Ruling): string {
  if (waived) return 'It never asks because of this.';
  if (!reading) return 'Not read yet. It will be before the next deletion or send.';
  if (reading.forbids.length === 0) return 'It asks only before deleting or writing to something named here.';
  const acts = reading.forbids.map((act) => ACTS[act]).join(' or ');
  const about = reading.everything ? '' : ` about: ${reading.subjects.join(', ')}`;
  const when = reading.times?.length ? `, but only on ${reading.times.map(spanInWords).join('; ')}` : '';
  return `It asks before ${acts} anything${about}${when}.`;
}

function spanInWords({ days, from, until }: Span): string {
  return days.join(', ') + (from === '00:00' && until === from ? '' : ` from ${from} to ${until}`);
}

/** What the agent made of each of the owner's rulings, and a way to say that one restricts nothing. */
export function Rulings({ agent, rulings }: { agent: string; rulings: Ruling[] }) {
  const action = useAction();
  const waive = (id: string, isWaived: boolean) =>
    action.run(
      () => api.call('PATCH /v1/agents/{agent}/trust', { agent, json: { waived: { [id]: isWaived } } }),
      'Saved.',
    );
  return rulings.length === 0 ? null : (
    <details>
      <summary>Your decisions and corrections</summary>
      {rulings.map((ruling, index) => (
        <div key={`${ruling.id}${index}`} class="setting">
          <span>
            {ruling.heading ? `${ruling.heading}: ${ruling.text}` : ruling.text}
            <small>{effectOf(ruling)}</small>
          </span>
          <button type="button" onClick={() => waive(ruling.id, !ruling.waived)}>
            {ruling.waived ? 'Ask again' : 'Stop asking'}
          </button>
        </div>
      ))}
      <Outcome of={action} />
    </details>
  );
}
