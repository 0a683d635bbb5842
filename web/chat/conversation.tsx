import { Fragment } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { ApiError, type Message } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { signedIn } from '../core/auth.ts';
import { useData } from '../core/data.ts';
import { linkTo, place } from '../core/place.ts';
import { useShared } from '../core/state.ts';
import { Empty, Loaded } from '../parts/states.tsx';
import { pendingApprovals } from '../today/approval.tsx';
import { Composer } from './composer.tsx';
import { Mine, Reply, Unasked, Unsent } from './messages.tsx';
import { discard, outbox, post } from './outbox.ts';
import { endOf, useRuns } from './use-runs.ts';

const PAGE = 50;

/** Of the turns that had ended when the page opened, this many show what they did. */
const DETAILED_TURNS = 3;

const isReply = ({ role, unasked }: Message) => role === 'assistant' && !unasked;

export function Conversation({
  agent,
  session,
  replyTo,
}: {
  agent: string;
  session: string;
  replyTo: string | undefined;
}) {
  const [most, setMost] = useState(PAGE);
  const data = useData(`${agent}/${session}`, ['messages'], () => historyOf(agent, session, most));
  const history = data.value?.items.toReversed() ?? [];
  const { value: pending = [] } = useData('held', ['approvals'], pendingApprovals);
  const waiting = useShared(outbox).filter(
    (one) => one.user === signedIn.value && one.agent === agent && one.session === session,
  );
  const unsent = waiting.filter(({ runId }) => !history.some((said) => said.runId === runId));
  const asked = (from: number) =>
    history.slice(from).flatMap(({ role, runId }) => (role === 'user' ? runId : []));
  const open = [...asked(history.findLastIndex(isReply) + 1), ...unsent.flatMap(({ runId }) => runId ?? [])];
  const runs = useRuns([
    ...asked(0)
      .slice(-DETAILED_TURNS)
      .filter((id) => !open.includes(id)),
    ...open,
  ]);
  // One that has ended with a reply stays here until the history has that.
  const live = open.filter(
    (id) => !runs[id]?.some(({ type }) => type === 'joined') && endOf(runs[id])?.reply !== null,
  );
  const running = live.find((id) => !endOf(runs[id]));

  useEffect(() => {
    for (const one of waiting) if (!unsent.includes(one)) discard(one.key);
  });

  const more = () => {
    setMost(most + PAGE);
    data.reload();
  };
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div class="log" role="log" aria-label="Messages" aria-busy={running !== undefined} tabIndex={0}>
        <div>
          <Loaded data={data}>
            {({ nextCursor }) =>
              nextCursor ? (
                <button type="button" class="plain" onClick={more}>
                  Earlier messages
                </button>
              ) : (
                history.length + unsent.length === 0 && <Welcome />
              )
            }
          </Loaded>
          {history.map((said) => (
            <Fragment
              key={`${said.runId}/${said.role}/${said.unasked ? said.createdAt + said.text.length + (said.attachments?.[0]?.path ?? '') : ''}`}
            >
              {said.role === 'user' && <Mine agent={agent} said={said} />}
              {said.role === 'user' && endOf(runs[said.runId])?.reply === null && (
                <Reply agent={agent} events={runs[said.runId]} />
              )}
              {isReply(said) && <Reply agent={agent} events={runs[said.runId]} said={said} />}
              {said.unasked && <Unasked agent={agent} said={said} pending={pending} />}
            </Fragment>
          ))}
          {unsent.map((one) => (
            <Unsent key={one.key} message={one} />
          ))}
          {live
            .filter((id) => id === running || runs[id])
            .map((id) => (
              <Reply key={id} agent={agent} events={runs[id]} />
            ))}
        </div>
      </div>
      <Composer
        draftKey={`${agent}/${session}`}
        isReplying={replyTo !== undefined}
        onStop={running ? () => api.call('POST /v1/runs/{id}/cancel', { id: running }) : undefined}
        onSend={(text, files) => {
          post({ agent, session, text, replyTo }, files);
          if (replyTo) location.replace(linkTo(...place.value.slice(0, 2)));
        }}
      />
    </>
  );
}

/** A session exists from its first message. */
async function historyOf(agent: string, session: string, most: number) {
  try {
    return await api.list(
      'GET /v1/agents/{agent}/sessions/{session}/messages',
      { agent, session, query: { order: 'desc' } },
      most,
    );
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return { items: [], nextCursor: null };
    throw error;
  }
}

function Welcome() {
  return (
    <Empty title="Say hello">Try “remember that I like tea”, or “remind me in 5 minutes to stretch”.</Empty>
  );
}
