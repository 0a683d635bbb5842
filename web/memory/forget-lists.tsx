import { useState } from 'preact/hooks';
import type { Forget, ForgetMatch } from '../../lib/client/index.ts';
import { counted } from '../core/words.ts';
import { Empty, Section } from '../parts/states.tsx';

type Removed = NonNullable<Forget['removed']>;
type Place = Removed['touched'][number];

const NOUNS: Record<Exclude<Place['kind'], 'file' | 'version'>, string> = {
  session: 'A conversation',
  message: 'A conversation',
  task: 'A task',
  schedule: 'A reminder or routine',
  settings: 'Your wishes for the morning brief',
  commitment: 'A follow-up',
  inbox: 'The inbox',
  approval: 'A request for approval',
  permission: 'A standing permission',
  webhook: 'A webhook',
  'service-request': 'A request for a service',
  dream: 'A dream',
  transplant: 'A move to another agent',
};

function nameOf({ kind, where, title, whole }: Place): string {
  const noun = kind === 'file' ? where : kind === 'version' ? `Old versions of ${where}` : NOUNS[kind];
  return `${noun}${title && kind !== 'inbox' ? ` “${title}”` : ''}${whole ? ' (all of it)' : ''}`;
}

const namesOf = (places: Place[]) => [...new Set(places.map(nameOf))];

/** One sentence is one choice, wherever it stands. */
function bySentence(matches: ForgetMatch[]): ForgetMatch[][] {
  const groups = new Map<string, ForgetMatch[]>();
  for (const match of matches) {
    const key = match.whole && match.kind === 'file' ? match.id : match.text;
    if (!groups.get(key)?.push(match)) groups.set(key, [match]);
  }
  return [...groups.values()];
}

export function Choices({
  preview,
  isBusy,
  onErase,
}: {
  preview: Forget;
  isBusy: boolean;
  onErase(only: string[] | undefined): void;
}) {
  const { matches = [], nearMatches = [], unreached = [], complete } = preview;
  const [chosen, setChosen] = useState(new Set(matches.map(({ id }) => id)));
  const isAsOffered = chosen.size === matches.length && matches.every(({ id }) => chosen.has(id));
  const choose = (group: ForgetMatch[], isOn: boolean) => {
    const next = new Set(chosen);
    for (const { id } of group) next[isOn ? 'add' : 'delete'](id);
    setChosen(next);
  };
  const list = (title: string, all: ForgetMatch[]) =>
    all.length > 0 && (
      <Section title={title}>
        <div class="card">
          {bySentence(all).map((group) => (
            <label key={group[0]?.id} class="setting">
              <span class="choice">
                {group[0]?.text}
                <small>{namesOf(group).join(' · ')}</small>
              </span>
              <input
                type="checkbox"
                checked={group.every(({ id }) => chosen.has(id))}
                onChange={(event) => choose(group, event.currentTarget.checked)}
              />
            </label>
          ))}
        </div>
      </Section>
    );
  return (
    <>
      {matches.length === 0 && <Empty title="Nothing has those exact words" />}
      {list('This will be erased', matches)}
      {list('Similar, and kept unless you tick it', nearMatches)}
      <Unreached all={unreached} />
      {matches.length + nearMatches.length > 0 && (
        <div class="card">
          {!complete && (
            <p>There was too much to list. If you change no tick, matches that are not shown go too.</p>
          )}
          <p>This cannot be undone. The agent’s summaries of your conversations are cleared too.</p>
          <div class="row">
            <button
              type="button"
              class="danger"
              disabled={isBusy || chosen.size === 0}
              onClick={() => onErase(isAsOffered && !complete ? undefined : [...chosen])}
            >
              Forget for good
            </button>
          </div>
        </div>
      )}
    </>
  );
}

export function Result({ removed: { touched, unreached } }: { removed: Removed }) {
  return (
    <>
      <Section title={touched.length > 0 ? 'Erased from' : 'Nothing was found to erase'}>
        <ul>
          {namesOf(touched).map((name) => (
            <li key={name}>{name}</li>
          ))}
        </ul>
      </Section>
      <Unreached all={unreached} />
    </>
  );
}

function Unreached({ all }: { all: Removed['unreached'] }) {
  const named = all.filter(({ reason, where }) => reason !== 'not_text' || where.endsWith('.md'));
  const others = all.length - named.length;
  return all.length === 0 ? null : (
    <Section title="Something may stay here">
      <ul>
        {named.map(({ message }) => (
          <li key={message}>{message}</li>
        ))}
        {others > 0 && <li>Photos and documents cannot be searched in full: {counted(others, 'file')}.</li>}
      </ul>
    </Section>
  );
}
