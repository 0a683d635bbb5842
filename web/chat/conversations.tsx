import { useState } from 'preact/hooks';
import type { Session } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { type Data, useData } from '../core/data.ts';
import { go, linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { when } from '../core/words.ts';
import { Found, SearchBox } from '../parts/search.tsx';
import { Loaded } from '../parts/states.tsx';

/** The place of the list on a phone. No session's id starts with this. */
export const LIST = '_';

export const useSessions = (agent: string) =>
  useData(
    agent,
    ['messages'],
    async () => (await api.list('GET /v1/agents/{agent}/sessions', { agent })).items,
    { offline: `${agent}/sessions` },
  );

export const startConversation = () => go('chat', `web-${Date.now().toString(36)}`);

interface Props {
  agent: string;
  sessions: Data<Session[]>;
  current: string | undefined;
}

export function Conversations({ agent, sessions, current }: Props) {
  const [query, setQuery] = useState('');
  const row = (id: string, title: string, updatedAt?: string) => (
    <li key={id}>
      <a href={linkTo('chat', id)} aria-current={id === current && 'page'}>
        <b class="one-line" dir="auto">
          {title}
        </b>
        {updatedAt && <small>{when(updatedAt)}</small>}
      </a>
    </li>
  );
  return (
    <>
      <SearchBox label={say('sessions.search')} value={query} onSearch={setQuery} />
      {query ? (
        <Found agent={agent} query={query} within="conversations" />
      ) : (
        <Loaded data={sessions}>
          {(all) => {
            const main = all.find(({ id }) => id === 'main');
            const others = all
              .filter((one) => one !== main)
              .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
            return (
              <>
                <button type="button" onClick={startConversation}>
                  {say('sessions.new')}
                </button>
                <ul class="list" aria-label={say('sessions.title')}>
                  {row('main', main?.title ?? say('sessions.main'), main?.updatedAt)}
                  {others.map(({ id, title, updatedAt }) => row(id, title, updatedAt))}
                </ul>
              </>
            );
          }}
        </Loaded>
      )}
    </>
  );
}
