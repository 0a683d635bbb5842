import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { ApiError, type Message } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { usePages } from '../core/data.ts';
import { go } from '../core/place.ts';
import { say } from '../core/say.ts';
import { Icon } from '../parts/icon.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { useMarkRead } from '../today/unread.ts';
import { Composer } from './composer.tsx';
import { History, isReply } from './history.tsx';
import { LiveReply, Unsent } from './messages.tsx';
import { discard, draftName, type Outgoing, post, useOutbox } from './outbox.ts';
import { endOf, useRuns } from './use-runs.ts';

const PAGE = 50;

/** A conversation that opens at a message also shows this many exchanges after it. */
const AFTER_FOCUS = 10;

/** The view is away from the end once it has been scrolled up by this much. */
const AWAY_PX = 300;

interface Props {
  agent: string;
  session: string;
  /** The position of the message to open at. */
  focus: number | undefined;
}

export function Conversation({ agent, session, focus }: Props) {
  const [log, [isAway, setAway]] = [useRef<HTMLDivElement>(null), useState(false)];
  const from = focus && focus + AFTER_FOCUS;
  const data = usePages(session, ['messages'], (most) => historyOf(agent, session, most, from), {
    size: PAGE,
    offline: focus ? undefined : `${agent}/history/${session}`,
  });
  const history = data.value?.toReversed() ?? [];
  const waiting = useOutbox(agent, session);
  const { unsent, live, running, runs } = useTurns(history, focus ? [] : waiting);
  useMarkRead((item) => item.agent === agent && history.some(({ id }) => id === item.id));

  useLayoutEffect(() => {
    log.current?.querySelector('.focused')?.scrollIntoView({ block: 'center' });
  }, [data.value !== undefined]);

  // The log is laid out from its end, so that is where its scroll position is 0.
  const toLatest = () => (focus ? go('chat', session) : log.current?.scrollTo({ top: 0 }));
  return (
    <>
      <div
        ref={log}
        class="log"
        role="log"
        aria-label={say('chat.messages')}
        aria-busy={running !== undefined}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
        onScroll={({ currentTarget }) => setAway(currentTarget.scrollTop < -AWAY_PX)}
      >
        <div>
          <Loaded data={data}>
            {() =>
              data.more ? (
                <button type="button" class="plain" onClick={data.more}>
                  {say('chat.earlier')}
                </button>
              ) : (
                history.length + unsent.length === 0 && (
                  <Empty title={say('chat.hello')}>{say('chat.helloHint')}</Empty>
                )
              )
            }
          </Loaded>
          <History agent={agent} session={session} messages={history} focus={focus} onRetry={toLatest} />
          {unsent.map((one) => (
            <Unsent key={one.key} message={one} />
          ))}
          {live.map((id) => (
            <LiveReply key={id} agent={agent} events={runs[id]} />
          ))}
        </div>
      </div>
      {(isAway || focus !== undefined) && (
        <div class="to-latest">
          <button type="button" class="round" aria-label={say('chat.latest')} onClick={toLatest}>
            <Icon name="down" />
          </button>
        </div>
      )}
      <Composer
        draft={draftName(agent, session)}
        onStop={running ? () => api.call('POST /v1/runs/{id}/cancel', { id: running }) : undefined}
        onSend={(draft) => {
          post({ ...draft, agent, session });
          toLatest();
        }}
      />
    </>
  );
}

/** The messages that the history does not have yet, and the turns whose ending it does not have yet. */
function useTurns(history: Message[], waiting: Outgoing[]) {
  const unsent = waiting.filter(({ runId }) => !history.some((said) => said.runId === runId));
  const underWay = history.filter(
    ({ role, status, runId }) =>
      role === 'user' &&
      (status === 'queued' || status === 'running') &&
      !history.some((said) => isReply(said) && said.runId === runId),
  );
  const open = [...underWay, ...unsent].flatMap(({ runId }) => runId ?? []);
  const runs = useRuns(open);
  useEffect(() => {
    for (const one of waiting) if (!unsent.includes(one)) discard(one.key);
  });
  const leading = open.filter((id) => !runs[id]?.some(({ type }) => type === 'joined'));
  const running = leading.find((id) => !endOf(runs[id]));
  return { unsent, runs, running, live: leading.filter((id) => id === running || runs[id]) };
}

/** A session exists from its first message. */
async function historyOf(agent: string, session: string, most: number, from: number | undefined) {
  try {
    return await api.list(
      'GET /v1/agents/{agent}/sessions/{session}/messages',
      { agent, session, query: { order: 'desc', from } },
      most,
    );
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return { items: [], nextCursor: null };
    throw error;
  }
}
