import type { Agent } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { Refusal } from '../core/explain.ts';
import { currentAgent, linkToAgent } from '../core/place.ts';
import { agents } from '../core/profile.ts';
import { say } from '../core/say.ts';
import { useShared } from '../core/state.ts';
import { agentName } from '../core/words.ts';
import { Form } from '../parts/form.tsx';
import { Menu } from '../parts/menu.tsx';
import { ask, confirm } from '../parts/sheet.tsx';
import { Outcome } from '../parts/states.tsx';
import { attempt } from '../parts/toast.tsx';

/** An id has only Latin letters and digits, so many names give the same one. A number sets those apart. */
function idFor(name: string, taken: string[]): string {
  const base =
    name
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-')
      .slice(0, 50) ?? 'agent';
  let id = base;
  for (let number = 2; taken.includes(id); number++) id = `${base}-${number}`;
  return id;
}

function assertNameFree(name: string, others: Agent[]): void {
  if (others.some((agent) => agent.name === name)) throw new Refusal(say('problem.exists'));
}

async function addAgent(name: string): Promise<void> {
  const { items } = await api.list('GET /v1/agents', {});
  assertNameFree(name, items);
  const id = idFor(
    name,
    items.map((agent) => agent.id),
  );
  await api.call('POST /v1/agents', { json: { id, name } });
  location.assign(linkToAgent(id, 'chat'));
}

export function Agents() {
  const [action, all] = [useAction(), useShared(agents)];
  return (
    <div class="card">
      <p>{say('agents.about')}</p>
      {all.map((agent) => (
        <Entry key={agent.id} agent={agent} others={all.filter((one) => one !== agent)} />
      ))}
      <Form class="inline" action={action} resets onSubmit={(field) => addAgent(field('name'))}>
        <input
          name="name"
          aria-label={say('agents.newName')}
          placeholder={say('agents.newName')}
          autocomplete="off"
          required
        />
        <button type="submit">{say('common.create')}</button>
      </Form>
      <Outcome of={action} />
    </div>
  );
}

function Entry({ agent, others }: { agent: Agent; others: Agent[] }) {
  const title = agentName(agent);
  const rename = () =>
    ask({
      title: say('common.rename'),
      label: say('common.name'),
      verb: say('common.save'),
      name: 'name',
      value: title,
      async save(name) {
        assertNameFree(name, others);
        await api.call('PATCH /v1/agents/{agent}', { agent: agent.id, json: { name } });
      },
    });
  const remove = async () => {
    if (!(await confirm(say('common.askDelete', { title }), say('common.delete'), say('agents.deleting'))))
      return;
    if (currentAgent.value === agent.id) currentAgent.set('main');
    await attempt(() => api.call('DELETE /v1/agents/{agent}', { agent: agent.id }));
  };
  return (
    <div class="setting">
      <b dir="auto">{title}</b>
      <Menu
        title={title}
        choices={[
          { label: say('common.rename'), choose: rename },
          agent.id !== 'main' && { label: say('common.delete'), isDangerous: true, choose: remove },
        ]}
      />
    </div>
  );
}
