import { useEffect, useState } from 'preact/hooks';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { linkTo, openChat, type ScreenProps } from '../core/place.ts';
import { capitalised, counted, when } from '../core/words.ts';
import { Attachments } from '../parts/attachments.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { Empty, Loaded, Outside, Section } from '../parts/states.tsx';
import { Approvals, pendingApprovals } from './approval.tsx';
import { lastRead } from './unread.ts';

const PAGE = 20;
const COMING = 5;

export function Today({ agent }: ScreenProps) {
  const { value: held = [] } = useData('held', ['approvals'], pendingApprovals);
  return (
    <>
      {held.length > 0 && (
        <Section title="Waiting for you">
          <Approvals items={held} />
        </Section>
      )}
      <Section title="Coming up">
        <Coming agent={agent} />
      </Section>
      <Section title="Inbox">
        <Inbox />
      </Section>
    </>
  );
}

async function comingUp(agent: string) {
  const [schedules, tasks, commitments] = await Promise.all([
    api.list('GET /v1/agents/{agent}/schedules', { agent }),
    api.list('GET /v1/agents/{agent}/tasks', { agent, query: { status: 'open' } }),
    api.list('GET /v1/agents/{agent}/commitments', { agent }),
  ]);
  const plans = linkTo('tasks', 'plans');
  const all = [
    ...schedules.items.map(({ id, nextRunAt, reminder, name }) => ({
      id,
      at: nextRunAt,
      text: reminder ?? name,
      kind: reminder ? 'Reminder' : 'Schedule',
      href: plans,
    })),
    ...tasks.items.map(({ id, dueAt, title }) => ({
      id,
      at: dueAt,
      text: title,
      kind: 'Task due',
      href: linkTo('tasks', 'card', id),
    })),
    ...commitments.items.map(({ id, dueAt, text, status }) => ({
      id,
      at: status === 'sent' ? null : dueAt,
      text,
      kind: 'Follow-up',
      href: plans,
    })),
  ];
  return all
    .flatMap(({ at, ...one }) => (at ? { ...one, at } : []))
    .sort((a, b) => a.at.localeCompare(b.at))
    .slice(0, COMING);
}

function Coming({ agent }: { agent: string }) {
  const data = useData(agent, ['schedules', 'tasks', 'commitments'], () => comingUp(agent));
  return (
    <Loaded data={data}>
      {(items) =>
        items.length === 0 ? (
          <Empty title="Nothing is planned">Reminders, deadlines and follow-ups show here.</Empty>
        ) : (
          <ul class="list">
            {items.map(({ id, at, text, kind, href }) => (
              <li key={id}>
                <a href={href}>
                  <b>{text}</b>
                  <small>
                    {kind} · {when(at)}
                  </small>
                </a>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}

function Inbox() {
  const [[most, setMost], [readBefore]] = [useState(PAGE), useState(lastRead.value)];
  const data = useData('inbox', ['inbox'], () => api.list('GET /v1/inbox', {}, most));
  const { value: heldBack = 0 } = useData(
    'held back',
    ['inbox'],
    async () => (await api.list('GET /v1/inbox/held', {})).items.length,
  );
  const newest = data.value?.items[0]?.id;
  useEffect(() => void (newest && lastRead.set(newest)), [newest]);
  const more = () => {
    setMost(most + PAGE);
    data.reload();
  };
  return (
    <Loaded data={data}>
      {({ items, nextCursor }) => (
        <>
          {heldBack > 0 && (
            <p class="note">
              {counted(heldBack, 'message')} held back by quiet hours or the daily cap will come later.
            </p>
          )}
          {items.length === 0 && <Empty title="All quiet">What your agents send unasked shows here.</Empty>}
          {items
            .filter(({ kind }) => kind !== 'approval')
            .map(({ id, agent, session, kind, text, attachments, trust, createdAt }) => (
              <article key={id} class="card">
                <p class="row">
                  <small>
                    {kind === 'followup' ? 'Follow-up' : capitalised(kind)} ·{' '}
                    {agent === 'main' ? '' : `${agent} · `}
                    {when(createdAt)}
                  </small>
                  {id > readBefore && <span class="tag">New</span>}
                  {kind !== 'reminder' && <Outside trust={trust} />}
                  <button type="button" class="plain end" onClick={() => openChat(agent, session, id)}>
                    Reply
                  </button>
                </p>
                {text && <Markdown text={text} />}
                <Attachments agent={agent} files={attachments} />
              </article>
            ))}
          {nextCursor && (
            <button type="button" onClick={more}>
              Earlier
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}
