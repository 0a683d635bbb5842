import { useEffect, useState } from 'preact/hooks';
import type { Forget as Answer } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { submitted, useAction } from '../core/data.ts';
import { Outcome } from '../parts/states.tsx';
import { Choices, Result } from './forget-lists.tsx';

const query = { wait: 20 };

type Target = { text: string } | { path: string };

/** With a `path`, it opens on the preview for that file. */
export function Forget({ agent, path }: { agent: string; path: string }) {
  const action = useAction();
  const [shown, setShown] = useState<{ target: Target; answer: Answer }>();
  const look = (target: Target) =>
    action.run(async () => {
      setShown(undefined);
      const json = { ...target, dryRun: true };
      setShown({ target, answer: await api.call('POST /v1/agents/{agent}/memory/forget', { agent, json }) });
    });
  const erase = (target: Target, only: string[] | undefined) =>
    action.run(async () => {
      let answer = await api.call('POST /v1/agents/{agent}/memory/forget', {
        agent,
        json: { ...target, only },
        query,
      });
      while (!answer.removed)
        answer = await api.call('GET /v1/agents/{agent}/memory/forget/{id}', { agent, id: answer.id, query });
      setShown({ target, answer });
    });
  useEffect(() => void (path && look({ path })), [path]);
  return (
    <>
      {!path && (
        <form class="card" onSubmit={submitted((field) => look({ text: field('text') }))}>
          <p>
            Erase a fact from this agent’s notes, their old versions, its conversations, tasks and reminders.
            You see what would go first. To forget a whole file, open it.
          </p>
          <label>
            Words to forget
            <input
              name="text"
              required
              autocomplete="off"
              onInput={() => action.isBusy || setShown(undefined)}
            />
          </label>
          <div class="row">
            <button type="submit" disabled={action.isBusy}>
              Show what would go
            </button>
          </div>
        </form>
      )}
      {shown?.answer.removed && <Result removed={shown.answer.removed} />}
      {shown?.answer.matches && (
        <Choices
          preview={shown.answer}
          isBusy={action.isBusy}
          onErase={(only) => erase(shown.target, only)}
        />
      )}
      <Outcome of={{ ...action, outcome: action.isBusy ? 'Working…' : undefined }} />
    </>
  );
}
