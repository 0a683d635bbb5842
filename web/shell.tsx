import { useEffect, useRef, useState } from 'preact/hooks';
import { Chat } from './chat/chat.tsx';
import { keepSending } from './chat/outbox.ts';
import { api, isOnline, keepUp, reportDevice } from './core/api.ts';
import { useData } from './core/data.ts';
import { currentAgent, go, linkTo, openChat, place } from './core/place.ts';
import { useShared } from './core/state.ts';
import { capitalised } from './core/words.ts';
import { Memory } from './memory/memory.tsx';
import { Icon } from './parts/icon.tsx';
import { Settings } from './settings/settings.tsx';
import { Tasks } from './tasks/tasks.tsx';
import { Today } from './today/today.tsx';
import { useUnread } from './today/unread.ts';

const SCREENS = { chat: Chat, today: Today, tasks: Tasks, memory: Memory, settings: Settings };
const NAMES = ['chat', 'today', 'tasks', 'memory', 'settings'] as const;

export function Shell({ user, problem }: { user: string; problem: string | undefined }) {
  const [[first, ...rest], agent, online] = [useShared(place), useShared(currentAgent), useShared(isOnline)];
  const name = NAMES.find((one) => one === first) ?? 'chat';
  const [Screen, unread, title] = [SCREENS[name], useUnread(), useRef<HTMLHeadingElement>(null)];
  const [banner, setBanner] = useState(problem);
  useData(user, [], () => reportDevice(user));

  useEffect(() => {
    const leaving = new AbortController();
    void keepUp(leaving.signal);
    keepSending(leaving.signal);
    return () => leaving.abort();
  }, []);

  // A notification names an agent as well as a session.
  useEffect(() => {
    if (first === 'open' && rest[0]) openChat(rest[0], rest[1] ?? 'main');
  });

  // A screen reader starts again from the top, as on a new page.
  useEffect(() => place.listen(() => title.current?.focus()), []);
  useEffect(() => {
    document.title = `${unread > 0 ? `(${unread}) ` : ''}${capitalised(name)} · Wakeful`;
  }, [name, unread]);

  return (
    <div class="shell">
      <header>
        <h1 ref={title} tabIndex={-1}>
          {capitalised(name)}
        </h1>
        <AgentPicker agent={agent} screen={name} />
      </header>
      <div class="banners" role="status">
        {!online && <p>You are offline. What you write is sent when you are back.</p>}
        {banner && (
          <p>
            {banner}{' '}
            <button type="button" onClick={() => setBanner(undefined)}>
              Dismiss
            </button>
          </p>
        )}
      </div>
      <main class={name} key={`${agent}/${name}`}>
        <Screen agent={agent} at={name === first ? rest : []} />
      </main>
      <nav class="screens" aria-label="Screens">
        {NAMES.map((one) => (
          <a key={one} href={linkTo(one)} aria-current={one === name && 'page'}>
            <Icon name={one} />
            {capitalised(one)}
            {one === 'today' && unread > 0 && (
              <b class="badge">
                {unread}
                <span class="unseen"> new</span>
              </b>
            )}
          </a>
        ))}
      </nav>
    </div>
  );
}

function AgentPicker({ agent, screen }: { agent: string; screen: string }) {
  const { value: agents } = useData('agents', ['agents'], async () => {
    const { items } = await api.list('GET /v1/agents', {});
    if (!items.some(({ id }) => id === currentAgent.value)) currentAgent.set('main');
    return items;
  });
  const choose = (id: string) => {
    currentAgent.set(id);
    go(screen);
  };
  return (
    <select aria-label="Agent" value={agent} onChange={({ currentTarget }) => choose(currentTarget.value)}>
      {(agents ?? [{ id: agent, name: agent }]).map(({ id, name }) => (
        <option key={id} value={id}>
          {name === 'main' ? 'Main agent' : name}
        </option>
      ))}
    </select>
  );
}
