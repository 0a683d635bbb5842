import { useEffect, useState } from 'preact/hooks';
import type { Heartbeat as View } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { capitalised, dollars, when } from '../core/words.ts';
import { Empty, Loaded, Outcome, Section } from '../parts/states.tsx';
import { Correction, type HeartbeatItem } from './correction.tsx';

const POLL_MS = 2000;

interface Props {
  agent: string;
  reload(): void;
}

/** How HEARTBEAT.md was read, and what that costs. */
export function Heartbeat({ agent }: { agent: string }) {
  const data = useData(agent, ['files'], () => api.call('GET /v1/agents/{agent}/heartbeat', { agent }));
  const props = { agent, reload: data.reload };
  useEffect(() => {
    const timer = data.value?.reading.status === 'reading' ? setTimeout(data.reload, POLL_MS) : undefined;
    return () => clearTimeout(timer);
  }, [data.value]);
  return (
    <Loaded data={data}>
      {(view) => (
        <>
          <Day view={view} {...props} />
          {view.proposals.length > 0 && (
            <Section title={say('heartbeat.toSettle')}>
              {view.proposals.map((proposal) => (
                <ProposalCard key={proposal.id} proposal={proposal} {...props} />
              ))}
            </Section>
          )}
          <Section title={say('heartbeat.actedOn')}>
            {view.items.map((item) => (
              <ItemCard key={item.id} item={item} {...props} />
            ))}
            {view.items.length === 0 && (
              <Empty title={say('heartbeat.none')}>{say('heartbeat.noneHint')}</Empty>
            )}
          </Section>
          {view.notes.length > 0 && (
            <Section title={say('heartbeat.notActedOn')}>
              {view.notes.map((item) => (
                <ItemCard key={item.id} item={item} {...props} />
              ))}
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

function Day({ agent, view, reload }: Props & { view: View }) {
  const { enabled, day, reading, toConfirm: plan, problem, nextBeatAt } = view;
  const action = useAction();
  const reread = () =>
    action.run(() => api.call('POST /v1/agents/{agent}/heartbeat/reading', { agent }).then(reload));
  const confirm = (plan: string) =>
    action.run(() =>
      api.call('POST /v1/agents/{agent}/heartbeat/confirmation', { agent, json: { plan } }).finally(reload),
    );
  const isHeldBack = enabled && plan !== null;
  return (
    <article class="card" aria-label={say('heartbeat.aDay')}>
      <b>
        {enabled
          ? say(day.beats > 0 ? 'heartbeat.day' : 'heartbeat.idle', {
              beats: day.beats,
              cost: dollars(day.costUsd),
            })
          : say('heartbeat.off')}
      </b>
      {nextBeatAt && <small>{say('timing.next', { when: when(nextBeatAt) })}</small>}
      {problem && <p class="note problem">{problem}</p>}
      {reading.status === 'reading' && (
        <p role="status">{say('heartbeat.reading', { lines: linesInWords(reading.unreadLines) })}</p>
      )}
      {reading.status === 'unread' && (
        <p class="note">{say('heartbeat.unread', { lines: linesInWords(reading.unreadLines) })}</p>
      )}
      {isHeldBack && (
        <p class="note">
          {say('heartbeat.wants', {
            wanted: day.wantedBeats,
            cost: dollars(day.wantedCostUsd),
            beats: day.beats,
          })}
        </p>
      )}
      <div class="row">
        {isHeldBack && (
          <button type="button" class="primary" onClick={() => confirm(plan)}>
            {say('heartbeat.confirm', { beats: day.wantedBeats })}
          </button>
        )}
        {reading.status === 'unread' && (
          <button type="button" onClick={reread}>
            {say('heartbeat.readAgain')}
          </button>
        )}
        <a href={linkTo('memory', 'file', 'HEARTBEAT.md')}>{say('heartbeat.open')}</a>
      </div>
      <Outcome of={action} />
    </article>
  );
}

function ProposalCard({ agent, proposal, reload }: Props & { proposal: View['proposals'][number] }) {
  const { id, text, lines, when: now, proposed } = proposal;
  const action = useAction();
  const answer = (decision: 'accept' | 'decline') =>
    action.run(() =>
      api
        .call('POST /v1/agents/{agent}/heartbeat/proposals/{id}', { agent, id, json: { decision } })
        .finally(reload),
    );
  return (
    <article class="card">
      <p class="verbatim">{text}</p>
      <small>{say('heartbeat.now', { now })}</small>
      <p class="note">{say('heartbeat.suggests', { lines: linesInWords(lines), proposed })}</p>
      <div class="row">
        <button type="button" onClick={() => answer('accept')}>
          {say('heartbeat.accept')}
        </button>
        <button type="button" onClick={() => answer('decline')}>
          {say('heartbeat.decline')}
        </button>
      </div>
      <Outcome of={action} />
    </article>
  );
}

function ItemCard({ agent, item, reload }: Props & { item: HeartbeatItem }) {
  const { id, text, lines, kind, readBy } = item;
  const [[isOpen, setOpen], action] = [useState(false), useAction()];
  const undo = () =>
    action.run(() =>
      api.call('DELETE /v1/agents/{agent}/heartbeat/items/{id}/correction', { agent, id }).then(reload),
    );
  const close = () => {
    setOpen(false);
    reload();
  };
  return (
    <article class="card">
      <b>{capitalised(item.when)}</b>
      <p class="verbatim">{text}</p>
      <p class="row">
        <span class="tag">{say(`item.${kind}`)}</span>
        <span class={readBy === 'unread' ? 'tag warn' : 'tag'}>{say(`readBy.${readBy}`)}</span>
        <small>{say('heartbeat.from', { lines: linesInWords(lines) })}</small>
      </p>
      {isOpen ? (
        <Correction agent={agent} item={item} close={close} />
      ) : (
        <div class="row">
          <button type="button" onClick={() => setOpen(true)}>
            {say('heartbeat.correct')}
          </button>
          {readBy === 'owner' && (
            <button type="button" onClick={undo}>
              {say('heartbeat.undo')}
            </button>
          )}
        </div>
      )}
      <Outcome of={action} />
    </article>
  );
}

/** Such as "line 3" or "lines 1–4, 7". */
function linesInWords(lines: number[]): string {
  if (lines.length === 0) return say('heartbeat.checklist');
  const lasts = lines.filter((line, index) => lines[index + 1] !== line + 1);
  const firsts = lines.filter((line, index) => lines[index - 1] !== line - 1);
  const runs = firsts.map((first, index) => (first === lasts[index] ? first : `${first}–${lasts[index]}`));
  return say('heartbeat.lines', { count: lines.length, runs: runs.join(', ') });
}
