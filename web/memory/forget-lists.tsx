import { useState } from 'preact/hooks';
import type { Forget, ForgetMatch } from '../../lib/client/index.ts';
import { say } from '../core/say.ts';
import { Empty, Section } from '../parts/states.tsx';

type Removed = NonNullable<Forget['removed']>;
type Place = Removed['touched'][number];

function nameOf({ kind, where, title, whole }: Place): string {
  const noun =
    kind === 'file'
      ? where
      : kind === 'version'
        ? say('forget.versions', { path: where })
        : say(`place.${kind}`);
  const name = title && kind !== 'inbox' ? say('forget.titled', { noun, title }) : noun;
  return whole ? say('forget.whole', { name }) : name;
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
      {matches.length === 0 && <Empty title={say('forget.noMatch')} />}
      {list(say('forget.goes'), matches)}
      {list(say('forget.near'), nearMatches)}
      <Unreached all={unreached} />
      {matches.length + nearMatches.length > 0 && (
        <div class="card">
          {!complete && <p>{say('forget.tooMuch')}</p>}
          <p>{say('forget.final')}</p>
          <div class="row">
            <button
              type="button"
              class="danger"
              disabled={isBusy || chosen.size === 0}
              onClick={() => onErase(isAsOffered && !complete ? undefined : [...chosen])}
            >
              {say('forget.forGood')}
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
      <Section title={touched.length > 0 ? say('forget.erased') : say('forget.nothing')}>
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
    <Section title={say('forget.stays')}>
      <ul>
        {named.map(({ message }) => (
          <li key={message}>{message}</li>
        ))}
        {others > 0 && <li>{say('forget.unsearched', { count: others })}</li>}
      </ul>
    </Section>
  );
}
