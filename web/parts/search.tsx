import { useEffect, useRef } from 'preact/hooks';
import type { SearchResults } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { linkToSource, sessionIn } from '../core/place.ts';
import { say } from '../core/say.ts';
import { dayOf } from '../core/words.ts';
import { submitted } from './form.tsx';
import { Icon } from './icon.tsx';
import { Empty, Loaded, Outside, Section } from './states.tsx';

type Result = SearchResults['items'][number];

const MOST = 20;

export function SearchBox({
  label,
  value,
  onSearch,
}: {
  label: string;
  value: string;
  onSearch(query: string): void;
}) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current) input.current.value = value;
  }, [value]);
  return (
    <form class="inline" onSubmit={submitted((field) => onSearch(field('query')))}>
      <input
        ref={input}
        name="query"
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={200}
        onInput={({ currentTarget }) => currentTarget.value === '' && value !== '' && onSearch('')}
      />
      <button type="submit" class="round" aria-label={say('common.search')}>
        <Icon name="search" />
      </button>
    </form>
  );
}

/** What the agent's memory has for a query. A result opens at its line, or at its message. */
export function Found({
  agent,
  query,
  within,
}: {
  agent: string;
  query: string;
  within: 'all' | 'conversations';
}) {
  const data = useData(query, ['files'], () =>
    api.call('GET /v1/agents/{agent}/memory/search', {
      agent,
      query: { q: query, limit: MOST, fill: false, within },
    }),
  );
  return (
    <Loaded data={data}>
      {({ items, notices }) => (
        <Section title={say('search.results')}>
          {items.length === 0 && <Empty title={say('search.nothing')}>{say('search.nothingHint')}</Empty>}
          {items.map((result) => (
            <ResultCard key={`${result.path}:${result.startLine}`} {...result} />
          ))}
          {notices.map((notice) => (
            <small key={notice}>{notice}</small>
          ))}
        </Section>
      )}
    </Loaded>
  );
}

function ResultCard({ path, startLine, text, date, trust, match }: Result) {
  const line = match?.lines[0] ?? match?.excerptLine ?? startLine;
  const inFile = line > 0 ? say('search.line', { path, line }) : path;
  const shown = (part: string) => (sessionIn(path) ? withSpeakers(part) : part);
  const day = date ? dayOf(`${date}T12:00`) : '';
  return (
    <a class="card" href={linkToSource(path, line)}>
      <small>
        {sessionIn(path) ? say('search.conversation', { day }) : inFile}
        {match && match.by !== 'words' && ` · ${say(`search.by.${match.by}`)}`} <Outside trust={trust} />
      </small>
      <span class="verbatim" dir="auto">
        {match ? highlighted(match, shown) : shown(text.trim())}
      </span>
    </a>
  );
}

/** The index names the speakers of an exchange in English. */
const withSpeakers = (text: string) =>
  text.replace(/^(User|Agent): /gm, (_, who) =>
    say('common.named', { name: say(who === 'User' ? 'who.user' : 'who.run'), value: '' }),
  );

function highlighted({ excerpt, highlights }: NonNullable<Result['match']>, shown: (part: string) => string) {
  return [
    ...highlights.flatMap(({ start, end }, at) => [
      shown(excerpt.slice(highlights[at - 1]?.end ?? 0, start)),
      <mark key={start}>{excerpt.slice(start, end)}</mark>,
    ]),
    shown(excerpt.slice(highlights.at(-1)?.end ?? 0)),
  ];
}
