import { useEffect } from 'preact/hooks';
import type { Agent } from '../lib/client/index.ts';
import { api } from './core/api.ts';
import { useData } from './core/data.ts';
import { kept } from './core/kept.ts';
import { currentAgent, go } from './core/place.ts';
import { agents } from './core/profile.ts';
import { say } from './core/say.ts';
import { agentName } from './core/words.ts';
import { dropStaleCopies } from './device-copies.ts';

async function loadAgents(): Promise<Agent[]> {
  const { items } = await api.list('GET /v1/agents', {});
  await dropStaleCopies(kept.get<Agent[]>('offline/agents') ?? [], items);
  if (!items.some(({ id }) => id === currentAgent.value)) currentAgent.set('main');
  return items;
}

export function AgentPicker({ agent, screen }: { agent: string; screen: string }) {
  const { value: all } = useData('agents', ['agents'], loadAgents, { offline: 'agents' });
  useEffect(() => agents.set(all ?? []), [all]);
  const choose = (id: string) => {
    currentAgent.set(id);
    go(screen);
  };
  return (
    <select
      aria-label={say('shell.agent')}
      value={agent}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      {(all ?? [{ id: agent, name: agent }]).map((one) => (
        <option key={one.id} value={one.id}>
          {agentName(one)}
        </option>
      ))}
    </select>
  );
}
