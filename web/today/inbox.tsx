import { useRef } from 'preact/hooks';
import type { InboxItem } from '../../lib/client/index.ts';
import { startReply } from '../chat/outbox.ts';
import { api } from '../core/api.ts';
import { useData, usePages } from '../core/data.ts';
import { linkToAgent } from '../core/place.ts';
import { useAgentLabel } from '../core/profile.ts';
import { say } from '../core/say.ts';
import { when } from '../core/words.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { Attachments } from '../parts/attachments.tsx';
import { Empty, Loaded, More, Outside } from '../parts/states.tsx';
import { Snooze } from '../tasks/follow-ups.tsx';
import { useMarkRead } from './unread.ts';

export function Inbox() {
  const data = usePages('inbox', ['inbox'], (most) => api.list('GET /v1/inbox', {}, most));
  const { value: heldBack = 0 } = useData(
    'held back',
    ['inbox'],
    async () => (await api.list('GET /v1/inbox/held', {})).items.length,
  );
  const items = data.value?.filter(({ kind }) => kind !== 'approval') ?? [];
  useMarkRead((item) => items.some(({ id }) => id === item.id));
  return (
    <Loaded data={data}>
      {() => (
        <>
          {heldBack > 0 && <p class="note">{say('today.heldBack', { count: heldBack })}</p>}
          {items.length === 0 && <Empty title={say('today.quiet')}>{say('today.quietHint')}</Empty>}
          {items.map((item) => (
            <Item key={item.id} item={item} />
          ))}
          <More of={data} />
        </>
      )}
    </Loaded>
  );
}

function Item({ item }: { item: InboxItem }) {
  const { id, agent, session, kind, text, attachments, trust, createdAt, taskId, commitmentId } = item;
  // Showing an item marks it as read, and it keeps its tag for as long as it is shown.
  const [{ current: isNew }, labelOf] = [useRef(item.readAt === null), useAgentLabel()];
  const about = [say(`kind.${commitmentId ? 'followup' : kind}`), when(createdAt), labelOf(agent)];
  return (
    <article class="card">
      <p class="row">
        <small>{about.filter(Boolean).join(' · ')}</small>
        {isNew && <span class="tag">{say('today.new')}</span>}
        {kind !== 'reminder' && <Outside trust={trust} />}
      </p>
      {text && <Markdown text={text} />}
      <Attachments agent={agent} files={attachments} />
      <div class="row quiet-actions">
        <a
          class="plain"
          href={linkToAgent(agent, 'chat', session)}
          onClick={() => startReply({ agent, session, id, text })}
        >
          {say('chat.reply')}
        </a>
        {commitmentId && <Snooze agent={agent} id={commitmentId} />}
        {taskId && (
          <a class="plain" href={linkToAgent(agent, 'tasks', 'card', taskId)}>
            {say('today.openTask')}
          </a>
        )}
      </div>
    </article>
  );
}
