import { useEffect, useState } from 'preact/hooks';
import type { Heartbeat as View } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useAction, useData } from '../core/data.ts';
import { linkTo } from '../core/place.ts';
import { capitalised, counted, dollars, when } from '../core/words.ts';
import { Empty, Loaded, Outcome, Section } from '../parts/states.tsx';
import { Correction, type HeartbeatItem, KINDS } from './correction.tsx';

const POLL_MS = 2000;
const READERS = {
  code: 'Read by code',
  model: 'Read by the model',
  owner: 'Corrected by you',
  unread: 'Not read yet',
};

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
            <Section title="To settle">
              {view.proposals.map((proposal) => (
                <ProposalCard key={proposal.id} proposal={proposal} {...props} />
              ))}
            </Section>
          )}
          <Section title="Acted on">
            {view.items.map((item) => (
              <ItemCard key={item.id} item={item} {...props} />
            ))}
            {view.items.length === 0 && (
              <Empty title="Nothing to check">Say “keep an eye on my inbox”, or edit the checklist.</Empty>
            )}
          </Section>
          {view.notes.length > 0 && (
            <Section title="Not acted on">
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
    <article class="card" aria-label="A day">
      <b>
        {enabled
          ? `Up to ${counted(day.beats, 'check')} a day, for about ${dollars(day.costUsd)}`
          : 'The heartbeat is off'}
      </b>
      {nextBeatAt && <small>Next: {when(nextBeatAt)}</small>}
      {problem && <p class="note problem">{problem}</p>}
      {reading.status === 'reading' && <p role="status">Reading {linesInWords(reading.unreadLines)}…</p>}
      {reading.status === 'unread' && (
        <p class="note">
          The model could not read {linesInWords(reading.unreadLines)}. Until it does, that is one regular
          check.
        </p>
      )}
      {isHeldBack && (
        <p class="note">
          The checklist asks for {day.wantedBeats} checks a day, for about {dollars(day.wantedCostUsd)}. It
          gets {day.beats} unless you confirm that.
        </p>
      )}
      <div class="row">
        {isHeldBack && (
          <button type="button" class="primary" onClick={() => confirm(plan)}>
            Confirm {day.wantedBeats} a day
          </button>
        )}
        {reading.status === 'unread' && (
          <button type="button" onClick={reread}>
            Read again
          </button>
        )}
        <a href={linkTo('memory', 'file', 'HEARTBEAT.md')}>Open the checklist</a>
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
      <small>Now: {now}</small>
      <p class="note">
        For {linesInWords(lines)}, the model suggests: {proposed}
      </p>
      <div class="row">
        <button type="button" onClick={() => answer('accept')}>
          Use the suggestion
        </button>
        <button type="button" onClick={() => answer('decline')}>
          Keep it as it is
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
        <span class="tag">{KINDS[kind]}</span>
        <span class={readBy === 'unread' ? 'tag warn' : 'tag'}>{READERS[readBy]}</span>
        <small>From {linesInWords(lines)}</small>
      </p>
      {isOpen ? (
        <Correction agent={agent} item={item} close={close} />
      ) : (
        <div class="row">
          <button type="button" onClick={() => setOpen(true)}>
            Correct
          </button>
          {readBy === 'owner' && (
            <button type="button" onClick={undo}>
              Undo correction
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
  if (lines.length === 0) return 'the checklist';
  const lasts = lines.filter((line, index) => lines[index + 1] !== line + 1);
  const firsts = lines.filter((line, index) => lines[index - 1] !== line - 1);
  const runs = firsts.map((first, index) => (first === lasts[index] ? first : `${first}–${lasts[index]}`));
  return `${lines.length === 1 ? 'line' : 'lines'} ${runs.join(', ')}`;
}
