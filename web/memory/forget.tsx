import { useEffect, useState } from 'preact/hooks';
import type { Forget as Answer } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { submitted } from '../parts/form.tsx';
import { Back, Outcome } from '../parts/states.tsx';
import { Choices, Result } from './forget-lists.tsx';

const query = { wait: 20 };

type Target = { text: string } | { path: string } | { session: string };

/** With `whole`, it opens on the preview for that file or conversation. */
export function Forget({ agent, whole }: { agent: string; whole?: Target }) {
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
  useEffect(() => void (whole && look(whole)), []);
  return (
    <>
      {whole && <Back href={linkTo('memory')}>{say('notes.title')}</Back>}
      {!whole && (
        <form class="card" onSubmit={submitted((field) => look({ text: field('text') }))}>
          <p>{say('forget.about')}</p>
          <label>
            {say('forget.words')}
            <input
              name="text"
              required
              maxLength={1000}
              autocomplete="off"
              onInput={() => action.isBusy || setShown(undefined)}
            />
          </label>
          <div class="row">
            <button type="submit" disabled={action.isBusy}>
              {say('forget.preview')}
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
      <Outcome of={{ ...action, outcome: action.isBusy ? say('forget.working') : undefined }} />
    </>
  );
}
