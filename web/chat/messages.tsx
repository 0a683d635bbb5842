import { type Approval, type Message, type RunEvent, textOf } from '../../lib/client/index.ts';
import { isOnline } from '../core/api.ts';
import { useShared } from '../core/state.ts';
import { counted, when } from '../core/words.ts';
import { Attachments } from '../parts/attachments.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { Outside } from '../parts/states.tsx';
import { Approvals } from '../today/approval.tsx';
import { Activity, Receipts } from './activity.tsx';
import { discard, type Outgoing } from './outbox.ts';
import { endOf } from './use-runs.ts';

export function Mine({
  agent,
  said: { text, filesOnly, attachments, trust },
}: {
  agent: string;
  said: Message;
}) {
  return (
    <article class="mine" aria-label="You">
      {trust === 'untrusted' && <small>Forwarded</small>}
      <Attachments agent={agent} files={attachments} />
      {!filesOnly && (
        <p class="verbatim" dir="auto">
          {text}
        </p>
      )}
    </article>
  );
}

export function Unsent({ message: { key, text, fileCount, problem, runId } }: { message: Outgoing }) {
  const status = useShared(isOnline) ? 'Sending…' : 'Waiting for the network';
  return (
    <>
      <article class="mine" aria-label="You">
        {fileCount > 0 && <small>{counted(fileCount, 'file')}</small>}
        <p class="verbatim" dir="auto">
          {text}
        </p>
      </article>
      {problem ? (
        <p class="status problem" role="alert">
          Not sent. {problem}{' '}
          <button type="button" class="plain" onClick={() => discard(key)}>
            Discard
          </button>
        </p>
      ) : (
        !runId && <p class="status">{status}</p>
      )}
    </>
  );
}

export function Unasked({
  agent,
  said: { text, attachments, createdAt, kind, trust, runId },
  pending,
}: {
  agent: string;
  said: Message;
  pending: Approval[];
}) {
  if (kind === 'approval')
    return <Request text={text} calls={pending.filter((call) => call.runId === runId)} />;
  return (
    <article class="theirs unasked" aria-label="The agent">
      <small>
        {when(createdAt)} {kind !== 'reminder' && <Outside trust={trust} />}
      </small>
      {text && <Markdown text={text} />}
      <Attachments agent={agent} files={attachments} />
    </article>
  );
}

/** A card with buttons while any of its calls is pending. After that, its words are folded away. */
function Request({ text, calls }: { text: string; calls: Approval[] }) {
  if (calls.length > 0) return <Approvals items={calls} />;
  return (
    <details class="activity">
      <summary>Asked for your approval</summary>
      <Markdown text={text} />
    </details>
  );
}

/** From the history once that has it, and until then from the run's events. */
export function Reply({ agent, events = [], said }: { agent: string; events?: RunEvent[]; said?: Message }) {
  const run = endOf(events);
  const text = said?.text ?? run?.reply ?? textOf(events);
  const files = (said ?? run)?.attachments?.filter(({ author }) => author === 'assistant');
  const notices = events.filter((event) => event.type === 'notice');
  const isWorking = !said && !run;
  if (run?.joined) return null;
  return (
    <article class="theirs" aria-label="The agent">
      <Activity events={events} />
      {text && <Markdown text={text} />}
      <Attachments agent={agent} files={files} />
      <Receipts agent={agent} events={events} />
      {notices.map(
        ({ id, code, message }) =>
          // The request for approval follows as a message of its own.
          code !== 'approval_needed' && (
            <p key={id} class="note verbatim">
              {message}
            </p>
          ),
      )}
      {run?.error && (
        <p class="note problem" role="alert">
          {run.error.message}
        </p>
      )}
      {run?.status === 'cancelled' && <p class="quiet">Stopped.</p>}
      {isWorking && (
        <p class="working">
          {events.at(-1)?.type === 'retry' ? (
            'The model is busy. Trying again'
          ) : (
            <span class="unseen">Working</span>
          )}
          <i />
          <i />
          <i />
        </p>
      )}
      <Outside trust={said?.trust ?? 'trusted'} />
    </article>
  );
}
