import { api } from '../core/api.ts';
import { submitted, useAction } from '../core/data.ts';
import { openChat } from '../core/place.ts';
import { Outcome } from '../parts/states.tsx';

export function Agents() {
  const action = useAction();
  const add = async (name: string) => {
    const id =
      name
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join('-')
        .slice(0, 64) ?? `agent-${Date.now().toString(36)}`;
    await api.call('POST /v1/agents', { json: { id, name } });
    openChat(id, 'main');
  };
  return (
    <div class="card">
      <p>Each agent has its own memory. Switch between them at the top.</p>
      <form class="inline" onSubmit={submitted((field) => action.run(() => add(field('name'))))}>
        <input name="name" aria-label="The new agent’s name" placeholder="A new agent’s name" required />
        <button type="submit">Create</button>
      </form>
      <Outcome of={action} />
    </div>
  );
}
