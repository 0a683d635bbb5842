import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { listed, say } from '../core/say.ts';
import { WEEK, weekdayName } from '../core/words.ts';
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

function effectOf({ waived, reading }: Ruling): string {
  if (waived) return say('rulings.waived');
  if (!reading) return say('rulings.unread');
  if (reading.forbids.length === 0) return say('rulings.named');
  const acts = listed(
    reading.forbids.map((act) => say(`rulings.${act}`)),
    'disjunction',
  );
  const about = reading.everything ? '' : say('rulings.about', { subjects: reading.subjects.join(', ') });
  const when = reading.times?.length
    ? say('rulings.when', { spans: reading.times.map(spanInWords).join('; ') })
    : '';
  return say('rulings.asks', { acts, about, when });
}

function spanInWords({ days, from, until }: Span): string {
  const names = WEEK.flatMap((day, at) => (days.includes(day) ? weekdayName(at + 1) : [])).join(', ');
  return from === '00:00' && until === from ? names : say('rulings.span', { days: names, from, until });
}

/** What the agent made of each of the owner's rulings, and a way to say that one restricts nothing. */
export function Rulings({ agent, rulings }: { agent: string; rulings: Ruling[] }) {
  const action = useAction();
  const waive = (id: string, isWaived: boolean) =>
    action.queue(
      () => api.call('PATCH /v1/agents/{agent}/trust', { agent, json: { waived: { [id]: isWaived } } }),
      say('common.saved'),
    );
  return rulings.length === 0 ? null : (
    <details>
      <summary>{say('rulings.title')}</summary>
      {rulings.map((ruling, index) => (
        <div key={`${ruling.id}${index}`} class="setting">
          <span>
            {ruling.heading ? `${ruling.heading}: ${ruling.text}` : ruling.text}
            <small>{effectOf(ruling)}</small>
          </span>
          <button type="button" onClick={() => waive(ruling.id, !ruling.waived)}>
            {ruling.waived ? say('rulings.askAgain') : say('rulings.stop')}
          </button>
        </div>
      ))}
      <Outcome of={action} />
    </details>
  );
}
