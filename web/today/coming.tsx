import { useState } from 'preact/hooks';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { linkToAgent } from '../core/place.ts';
import { useAgentLabel } from '../core/profile.ts';
import { say } from '../core/say.ts';
import { when } from '../core/words.ts';
import { Empty, Loaded, Section } from '../parts/states.tsx';

const FIRST_SHOWN = { coming: 6, overdue: 3 };
const MORE = 20;

interface Entry {
  agent: string;
  at: string;
  text: string;
  kind: 'reminder' | 'schedule' | 'due' | 'followup';
  place: string[];
}

async function entriesOf(agent: string): Promise<Entry[]> {
  const [schedules, tasks, commitments] = await Promise.all([
    api.list('GET /v1/agents/{agent}/schedules', { agent }),
    api.list('GET /v1/agents/{agent}/tasks', { agent, query: { status: 'open' } }),
    api.list('GET /v1/agents/{agent}/commitments', { agent }),
  ]);
  const entry = (at: string | null, text: string, kind: Entry['kind'], ...place: string[]): Entry[] =>
    at ? [{ agent, at, text, kind, place }] : [];
  return [
    ...schedules.items.flatMap(({ id, nextRunAt, reminder, name }) =>
      entry(nextRunAt, reminder ?? name, reminder ? 'reminder' : 'schedule', 'schedule', id),
    ),
    ...tasks.items.flatMap(({ id, dueAt, title }) => entry(dueAt, title, 'due', 'card', id)),
    ...commitments.items.flatMap(({ id, dueAt, text, status }) =>
      entry(status === 'sent' ? null : dueAt, text, 'followup', 'plans', id),
    ),
  ];
}

async function everyEntry(): Promise<Entry[]> {
  const { items } = await api.list('GET /v1/agents', {});
  const all = await Promise.all(items.map(({ id }) => entriesOf(id)));
  return all.flat().sort((a, b) => a.at.localeCompare(b.at));
}

/** What is ahead, for all agents. Overdue tasks have a list of their own, so that they crowd nothing out. */
export function Coming() {
  const data = useData('coming', ['agents', 'schedules', 'tasks', 'commitments'], everyEntry);
  const isOverdue = ({ kind, at }: Entry) => kind === 'due' && Date.parse(at) < Date.now();
  const overdue = data.value?.filter(isOverdue).reverse() ?? [];
  return (
    <>
      <Section title={say('today.coming')}>
        <Loaded data={data}>
          {(all) =>
            all.length === overdue.length ? (
              <Empty title={say('today.nothing')}>{say('today.nothingHint')}</Empty>
            ) : (
              <Entries all={all.filter((one) => !isOverdue(one))} first={FIRST_SHOWN.coming} />
            )
          }
        </Loaded>
      </Section>
      {overdue.length > 0 && (
        <Section title={say('today.overdue', { count: overdue.length })}>
          <Entries all={overdue} first={FIRST_SHOWN.overdue} />
        </Section>
      )}
    </>
  );
}

function Entries({ all, first }: { all: Entry[]; first: number }) {
  const [[most, setMost], labelOf] = [useState(first), useAgentLabel()];
  return (
    <>
      <ul class="list">
        {all.slice(0, most).map(({ agent, at, text, kind, place }) => (
          <li key={place.join()}>
            <a href={linkToAgent(agent, 'tasks', ...place)}>
              <b class="two-lines" dir="auto">
                {text}
              </b>
              <small>{[say(`kind.${kind}`), when(at), labelOf(agent)].filter(Boolean).join(' · ')}</small>
            </a>
          </li>
        ))}
      </ul>
      {all.length > most && (
        <button type="button" class="plain" onClick={() => setMost(most + MORE)}>
          {say('common.more')}
        </button>
      )}
    </>
  );
}
