import { useEffect } from 'preact/hooks';
import { type Message, type RunEvent, textOf } from '../../lib/client/index.ts';
import { api, isOnline } from '../core/api.ts';
import { useAction, useData } from '../core/data.ts';
import { save } from '../core/save.ts';
import { useShared } from '../core/state.ts';
import { counted, when } from '../core/words.ts';
import { Markdown } from '../parts/markdown.tsx';
import { Outcome, Outside } from '../parts/states.tsx';
import { Activity, Held, Receipts } from './activity.tsx';
import { discard, type Outgoing } from './outbox.ts';
import { endOf } from './use-runs.ts';

type Attachment = NonNullable<Message['attachments']>[number];

const FILE = 'GET /v1/agents/{agent}/files/{path}';

export function Mine({ agent, said: { text, attachments = [], trust } }: { agent: string; said: Message }) {
  return (
    <article class="mine" aria-label="You">
      {trust === 'untrusted' && <small>Forwarded</small>}
      {attachments.map((file) =>
        file.type === 'application/pdf' ? (
          <Pdf key={file.path} agent={agent} file={file} />
        ) : (
          <Photo key={file.path} agent={agent} file={file} />
        ),
      )}
      {!(attachments.length > 0 && text === '(no text)') && (
        <p class="verbatim" dir="auto">
          {text}
        </p>
      )}
    </article>
  );
}

function Photo({ agent, file: { path, type } }: { agent: string; file: Attachment }) {
  const { value: url, error } = useData(path, [], async () =>
    URL.createObjectURL(new Blob([(await api.download(FILE, { agent, path })).bytes], { type })),
  );
  useEffect(() => () => URL.revokeObjectURL(url ?? ''), [url]);
  return url ? (
    <img src={url} alt="Attached" />
  ) : (
    <small>{error ? 'The photo cannot be shown' : 'Photo'}</small>
  );
}

function Pdf({ agent, file: { path, pages } }: { agent: string; file: Attachment }) {
  const action = useAction();
  const download = async () => save(path, (await api.download(FILE, { agent, path })).bytes);
  return (
    <>
      <button type="button" onClick={() => action.run(download)}>
        PDF, {counted(pages, 'page')}
      </button>
      <Outcome of={action} />
    </>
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

export function Unasked({ said: { text, createdAt, trust } }: { said: Message }) {
  return (
    <article class="theirs unasked" aria-label="The agent">
      <small>
        {when(createdAt)} <Outside trust={trust} />
      </small>
      <Markdown text={text} />
    </article>
  );
}

/** From the history once that has it, and until then from the run's events. */
export function Reply({ agent, events = [], said }: { agent: string; events?: RunEvent[]; said?: Message }) {
  const run = endOf(events);
  const text = said?.text ?? run?.reply ?? textOf(events);
  const notices = events.filter((event) => event.type === 'notice');
  const isWorking = !said && !run;
  if (run?.joined) return null;
  return (
    <article class="theirs" aria-label="The agent">
      <Activity events={events} />
      {text && <Markdown text={text} />}
      <Receipts agent={agent} events={events} />
      {notices.map(({ id, code, message }) =>
        code === 'approval_needed' ? (
          run && <Held key={id} runId={run.id} />
        ) : (
          <p key={id} class="note">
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
