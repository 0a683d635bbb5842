import { useState } from 'preact/hooks';
import { api } from '../core/api.ts';
import { submitted, useData } from '../core/data.ts';
import { go, linkTo } from '../core/place.ts';
import { Empty, Loaded, Section } from '../parts/states.tsx';
import { ResultCard } from './result-card.tsx';

const PAGE = 300;

const PURPOSES = new Map([
  ['MEMORY.md', 'What it always knows'],
  ['USER.md', 'About you'],
  ['SOUL.md', 'Its character and boundaries'],
  ['IDENTITY.md', 'Its name'],
  ['AGENTS.md', 'How it works'],
  ['HEARTBEAT.md', 'What it checks by itself'],
  ['TOOLS.md', 'Notes on its tools'],
]);

export function Notes({ agent, query }: { agent: string; query: string }) {
  return (
    <>
      <form class="inline" onSubmit={submitted((field) => go('memory', 'search', field('query')))}>
        <input
          key={query}
          name="query"
          type="search"
          aria-label="Search memory"
          placeholder="Notes and chats"
          defaultValue={query}
        />
        <button type="submit">Search</button>
      </form>
      {query ? <Found agent={agent} query={query} /> : <Files agent={agent} />}
    </>
  );
}

function Found({ agent, query }: { agent: string; query: string }) {
  const data = useData(query, ['files'], () =>
    api.call('GET /v1/agents/{agent}/memory/search', { agent, query: { q: query, limit: 20, fill: false } }),
  );
  return (
    <Loaded data={data}>
      {({ items, notices }) => (
        <Section title="Results">
          {notices.map((notice) => (
            <p key={notice} class="note">
              {notice}
            </p>
          ))}
          {items.length === 0 && <Empty title="Nothing was found">Try other words.</Empty>}
          {items.map((result, at) => (
            <ResultCard key={at} {...result} />
          ))}
        </Section>
      )}
    </Loaded>
  );
}

function Files({ agent }: { agent: string }) {
  const [most, setMost] = useState(PAGE);
  const data = useData(agent, ['files'], () => api.list('GET /v1/agents/{agent}/files', { agent }, most));
  const more = () => {
    setMost(most * 4);
    data.reload();
  };
  const rows = (paths: string[]) => (
    <ul class="list">
      {paths.map((path) => (
        <li key={path}>
          <a href={linkTo('memory', 'file', path)}>
            <b>{path}</b>
            <small>{PURPOSES.get(path)}</small>
          </a>
        </li>
      ))}
    </ul>
  );
  return (
    <Loaded data={data}>
      {({ items, nextCursor }) => {
        const paths = items.map(({ path }) => path);
        const others = paths.filter((path) => !PURPOSES.has(path));
        return (
          <>
            <Section title="Always in mind">
              {rows([...PURPOSES.keys()].filter((path) => nextCursor || paths.includes(path)))}
            </Section>
            <Section title="Other files">
              {others.length > 0 ? (
                rows(others)
              ) : (
                <Empty title="None yet">Daily notes show here after you have talked.</Empty>
              )}
            </Section>
            {nextCursor && (
              <button type="button" onClick={more}>
                More files
              </button>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
