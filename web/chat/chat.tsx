import { api } from '../core/api.ts';
import { useAction, useData } from '../core/data.ts';
import { go, type ScreenProps } from '../core/place.ts';
import { when } from '../core/words.ts';
import { Outcome } from '../parts/states.tsx';
import { Conversation } from './conversation.tsx';

export function Chat({ agent, at: [given, replyTo] }: ScreenProps) {
  const session = given || 'main';
  const { value: known = [] } = useData(
    agent,
    ['messages'],
    async () => (await api.list('GET /v1/agents/{agent}/sessions', { agent })).items,
  );
  const action = useAction();
  const others = known
    .filter(({ id }) => id !== 'main')
    .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  const isNew = session !== 'main' && !others.some(({ id }) => id === session);
  const reset = () => api.call('POST /v1/agents/{agent}/sessions/{session}/reset', { agent, session });
  return (
    <>
      <div class="sessions">
        <select
          aria-label="Conversation"
          value={session}
          onChange={({ currentTarget }) => go('chat', currentTarget.value)}
        >
          <option value="main">Main conversation</option>
          {isNew && <option value={session}>New conversation</option>}
          {others.map(({ id, createdAt }) => (
            <option key={id} value={id}>
              {id.startsWith('web-') ? `Begun ${when(createdAt)}` : id}
            </option>
          ))}
        </select>
        <button type="button" class="plain" onClick={() => go('chat', `web-${Date.now().toString(36)}`)}>
          New
        </button>
        <button
          type="button"
          class="plain"
          disabled={isNew}
          onClick={() => action.run(reset, 'The next message starts afresh. The history stays searchable.')}
        >
          Start afresh
        </button>
        <Outcome of={action} />
      </div>
      <Conversation key={session} agent={agent} session={session} replyTo={replyTo || undefined} />
    </>
  );
}
