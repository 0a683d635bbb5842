import type { Environment } from '../platform/environment.ts';
import { agentPath, Client, Refused } from './client.ts';
import { columns, print } from './print.ts';

type Options = { json: boolean };

export async function listAgents(environment: Environment, options: Options): Promise<void> {
  const page = await new Client(environment).list<{ id: string; name: string }>('/v1/agents', {}, 1000);
  print(options, page, columns(page.items.map(({ id, name }) => [id, name])));
}

export async function addAgent(
  environment: Environment,
  id: string,
  options: Options & { name?: string },
): Promise<void> {
  const agent = await new Client(environment).json('/v1/agents', {
    method: 'POST',
    json: { id, name: options.name },
  });
  print(options, agent, [`Made ${id}.`]);
}

/** With no agent, the whole account. */
export async function erase(
  environment: Environment,
  agent: string | undefined,
  options: Options & { yes: boolean },
): Promise<void> {
  if (!options.yes)
    throw new Refused(
      'This erases every file, version and conversation, and cannot be undone. Add --yes to go ahead.',
    );
  await new Client(environment).call(agent === undefined ? '/v1/me' : agentPath(agent), { method: 'DELETE' });
  print(options, { deleted: agent ?? 'account' }, [`Erased ${agent ?? 'your account'}.`]);
}
