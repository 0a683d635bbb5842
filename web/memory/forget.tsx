import { useState } from 'preact/hooks';
import { api } from '../core/api.ts';
import { submitted, useAction } from '../core/data.ts';
import { counted } from '../core/words.ts';
import { Outcome } from '../parts/states.tsx';

const query = { wait: 20 };

export function Forget({ agent }: { agent: string }) {
  const [action, [outcome, setOutcome]] = [useAction(), useState<string>()];
  const forget = async (text: string, form: HTMLFormElement) => {
    setOutcome('Forgetting…');
    let state = await api.call('POST /v1/agents/{agent}/memory/forget', { agent, json: { text }, query });
    while (!state.removed)
      state = await api.call('GET /v1/agents/{agent}/memory/forget/{id}', { agent, id: state.id, query });
    const { files, messages, skipped } = state.removed;
    const left = skipped.length > 0 ? ` These could not be read: ${skipped.join(', ')}.` : '';
    setOutcome(`Taken out of ${counted(files, 'file')} and ${counted(messages, 'message')}.${left}`);
    form.reset();
  };
  return (
    <form
      class="card"
      onSubmit={submitted(
        (field, form) =>
          confirm(`Erase “${field('text')}” everywhere? This cannot be undone.`) &&
          action.run(() => forget(field('text'), form)),
      )}
    >
      <p>
        The words are erased from this agent’s notes, their old versions, its conversations and its search
        index. To forget a whole file, open it.
      </p>
      <label>
        Words to forget
        <input name="text" required autocomplete="off" />
      </label>
      <div class="row">
        <button type="submit" class="danger" disabled={action.isBusy}>
          Forget for good
        </button>
      </div>
      <Outcome of={{ ...action, outcome }} />
    </form>
  );
}
