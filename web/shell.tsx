import { useEffect, useRef, useState } from 'preact/hooks';
import { AgentPicker } from './agent-picker.tsx';
import { Chat } from './chat/chat.tsx';
import { keepSending } from './chat/outbox.ts';
import { isOnline, keepUp } from './core/api.ts';
import { currentAgent, linkTo, place } from './core/place.ts';
import { useProfile } from './core/profile.ts';
import { say } from './core/say.ts';
import { useShared } from './core/state.ts';
import { APP_NAME } from './core/words.ts';
import { Memory } from './memory/memory.tsx';
import { Icon } from './parts/icon.tsx';
import { Sheets } from './parts/sheet.tsx';
import { Toasts } from './parts/toast.tsx';
import { Settings } from './settings/settings.tsx';
import { Tasks } from './tasks/tasks.tsx';
import { Today } from './today/today.tsx';
import { useUnread } from './today/unread.ts';
import { ZoneOffer } from './zone-offer.tsx';

const SCREENS = { chat: Chat, today: Today, tasks: Tasks, memory: Memory, settings: Settings };
const NAMES = ['chat', 'today', 'tasks', 'memory', 'settings'] as const;

export function Shell({ problem }: { problem: string | undefined }) {
  const [[first, ...rest], agent, online] = [useShared(place), useShared(currentAgent), useShared(isOnline)];
  const name = NAMES.find((one) => one === first) ?? 'chat';
  const [Screen, unread, title] = [SCREENS[name], useUnread(), useRef<HTMLHeadingElement>(null)];
  const [banner, setBanner] = useState(problem);
  const { value: me } = useProfile();

  useEffect(() => {
    const leaving = new AbortController();
    void keepUp(leaving.signal);
    keepSending(leaving.signal);
    return () => leaving.abort();
  }, []);

  // A screen reader starts again from the top, as on a new page.
  useEffect(() => place.listen(() => title.current?.focus()), []);
  useEffect(() => {
    document.title = `${unread > 0 ? `(${unread}) ` : ''}${say(`screen.${name}`)} · ${APP_NAME}`;
  }, [name, unread]);

  return (
    <div class="shell">
      <header>
        <h1 ref={title} tabIndex={-1}>
          {say(`screen.${name}`)}
        </h1>
        <AgentPicker agent={agent} screen={name} />
      </header>
      <div class="banners" role="status">
        {!online && <p>{say(name === 'chat' ? 'shell.offlineChat' : 'shell.offline')}</p>}
        {banner && (
          <div>
            <p>{banner}</p>
            <button type="button" class="plain" onClick={() => setBanner(undefined)}>
              {say('common.dismiss')}
            </button>
          </div>
        )}
        {online && me?.timezoneIsSet && <ZoneOffer chosen={me.timezone} />}
      </div>
      <main class={name} key={`${agent}/${name}`}>
        <Screen agent={agent} at={name === first ? rest : []} />
      </main>
      <nav class="screens" aria-label={say('shell.screens')}>
        {NAMES.map((one) => (
          <a key={one} href={linkTo(one)} aria-current={one === name && 'page'}>
            <Icon name={one} />
            {say(`screen.${one}`)}
            {one === 'today' && unread > 0 && (
              <b class="badge">
                {unread}
                <span class="unseen"> {say('shell.new')}</span>
              </b>
            )}
          </a>
        ))}
      </nav>
      <Toasts />
      <Sheets />
    </div>
  );
}
