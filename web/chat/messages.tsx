import type { ComponentChildren } from 'preact';
import { type Approval, type Message, type RunEvent, textOf } from '../../lib/client/index.ts';
import { isOnline } from '../core/api.ts';
import { linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { useShared } from '../core/state.ts';
import { timeOf } from '../core/words.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { Attachments } from '../parts/attachments.tsx';
import { Icon } from '../parts/icon.tsx';
import { Outside } from '../parts/states.tsx';
import { attempt, toast } from '../parts/toast.tsx';
import { Approvals } from '../today/approval.tsx';
import { Activity, Receipts, receiptsIn } from './activity.tsx';
import { discard, type Outgoing, startReply, takeBack } from './outbox.ts';
import { endOf } from './use-runs.ts';

interface Props {
  agent: string;
  said: Message;
  isFocused?: boolean;
}

const focused = (name: string, isFocused = false) => (isFocused ? `${name} focused` : name);

/** A message's time, and what can be done with it. */
function Foot({ said: { text, createdAt }, children }: { said: Message; children?: ComponentChildren }) {
  const copy = () => attempt(() => navigator.clipboard.writeText(text).then(() => toast(say('chat.copied'))));
  return (
    <p class="foot">
      <time dateTime={createdAt}>{timeOf(createdAt)}</time>
      {text && (
        <button type="button" class="plain" aria-label={say('chat.copy')} onClick={copy}>
          <Icon name="copy" />
        </button>
      )}
      {children}
    </p>
  );
}

export function Mine({ agent, session, said, isFocused }: Props & { session: string }) {
  const { text, filesOnly, attachments, trust, replyTo, quote } = said;
  return (
    <div class="from-me">
      <article class={focused('mine', isFocused)} aria-label={say('who.user')}>
        {trust === 'untrusted' && <small>{say('chat.forwarded')}</small>}
        {replyTo && (
          <a class="quote" dir="auto" href={linkTo('chat', session, String(replyTo.position))}>
            {replyTo.text}
          </a>
        )}
        {quote?.kind === 'edit' && <small>{say('chat.edited')}</small>}
        {quote?.text && !replyTo && (
          <span class="quote" dir="auto">
            {quote.text}
          </span>
        )}
        <Attachments agent={agent} files={attachments} />
        {!filesOnly && (
          <p class="verbatim" dir="auto">
            {text}
          </p>
        )}
      </article>
      <Foot said={said} />
    </div>
  );
}

export function Unsent({ message }: { message: Outgoing }) {
  const { key, text, files, voice, problem, runId, answers } = message;
  const status = say(useShared(isOnline) ? 'chat.sending' : 'chat.waiting');
  return (
    <div class="from-me">
      <article class="mine" aria-label={say('who.user')}>
        {answers && <span class="quote">{answers.text}</span>}
        {voice && <small>{say('voice.note')}</small>}
        {files.length > 0 && <small>{files.map(({ name }) => name).join(', ')}</small>}
        <p class="verbatim" dir="auto">
          {text}
        </p>
      </article>
      {problem ? (
        <p class="foot problem" role="alert">
          <span>{say('chat.notSent', { problem })}</span>
          <button type="button" class="plain" onClick={() => takeBack(message)}>
            {say('common.edit')}
          </button>
          <button type="button" class="plain" onClick={() => discard(key)}>
            {say('common.discard')}
          </button>
        </p>
      ) : (
        <p class="foot">{!runId && status}</p>
      )}
    </div>
  );
}

export function Unasked({
  agent,
  session,
  said,
  pending,
  isFocused,
}: Props & { session: string; pending: Approval[] }) {
  const { id, text, attachments, kind, trust, runId } = said;
  if (kind === 'approval')
    return <Request text={text} calls={pending.filter((call) => call.runId === runId)} />;
  return (
    <article class={focused('theirs unasked', isFocused)} aria-label={say('who.run')}>
      {text && <Markdown text={text} />}
      <Attachments agent={agent} files={attachments} />
      <Foot said={said}>
        <button type="button" class="plain" onClick={() => startReply({ agent, session, id, text })}>
          {say('chat.reply')}
        </button>
        {kind !== 'reminder' && <Outside trust={trust} />}
      </Foot>
    </article>
  );
}

/** A card with buttons while any of its calls is pending. After that, its words are folded away. */
function Request({ text, calls }: { text: string; calls: Approval[] }) {
  if (calls.length > 0) return <Approvals items={calls} />;
  return (
    <details class="activity">
      <summary>{say('chat.asked')}</summary>
      <Markdown text={text} />
    </details>
  );
}

type Report = Partial<Pick<Message, 'attachments' | 'receipts' | 'receiptsLeftOut' | 'notices'>> & {
  text: string;
  error?: { message: string } | null;
};

function Body({ agent, report, doing }: { agent: string; report: Report; doing?: string }) {
  const { text, attachments, receipts = [], receiptsLeftOut, notices = [], error } = report;
  return (
    <>
      <Activity receipts={receipts} leftOut={receiptsLeftOut} doing={doing} />
      {text && <Markdown text={text} />}
      <Attachments agent={agent} files={attachments?.filter(({ author }) => author === 'assistant')} />
      <Receipts agent={agent} receipts={receipts} />
      {notices.map(
        ({ code, message }) =>
          // The request for approval follows as a message of its own.
          code !== 'approval_needed' && <p class="note verbatim">{message}</p>,
      )}
      {error && (
        <p class="note problem" role="alert">
          {error.message}
        </p>
      )}
    </>
  );
}

export function Reply({ agent, said, isFocused }: Props) {
  return (
    <article class={focused('theirs', isFocused)} aria-label={say('who.run')}>
      <Body agent={agent} report={said} />
      {said.role === 'assistant' && (
        <Foot said={said}>
          <Outside trust={said.trust} />
        </Foot>
      )}
    </article>
  );
}

/** A turn as its events tell it, until the history has its ending. */
export function LiveReply({ agent, events = [] }: { agent: string; events?: RunEvent[] }) {
  const run = endOf(events);
  const { receipts, doing } = receiptsIn(events);
  const notices = events.filter((event) => event.type === 'notice');
  const report = { ...run, text: run?.reply ?? textOf(events), receipts, notices };
  return (
    <article class="theirs" aria-label={say('who.run')}>
      <Body agent={agent} report={report} doing={run ? undefined : doing} />
      {!run && (
        <p class="working">
          {events.at(-1)?.type === 'retry' ? (
            say('chat.modelBusy')
          ) : (
            <span class="unseen">{say('chat.working')}</span>
          )}
          <i />
          <i />
          <i />
        </p>
      )}
    </article>
  );
}

export function Ending({ status, children }: { status: Message['status']; children: ComponentChildren }) {
  return (
    <p class="foot ending">
      {status === 'cancelled' && say('chat.stopped')}
      {children}
    </p>
  );
}
