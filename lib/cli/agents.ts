import type { Environment } from '../platform/environment.ts';
import { connect, Refused } from './client.ts';
import { columns, type JsonOption, print } from './print.ts';

export async function listAgents(environment: Environment, options: JsonOption): Promise<void> {
  const page = await connect(environment).list('GET /v1/agents', {}, 1000);
  print(options, page, columns(page.items.map(({ id, name }) => [id, name])));
}

export async function addAgent(
  environment: Environment,
  id: string,
  options: JsonOption & { name?: string },
): Promise<void> {
  const agent = await connect(environment).call('POST /v1/agents', {
    json: { id, name: options.name },
  });
  print(options, agent, [`Made ${id}.`]);
}

/** Erases one agent, or the whole account if no agent is given. */
export async function erase(
  environment: Environment,
  agent: string | undefined,
  options: JsonOption & { yes: boolean },
): Promise<void> {
  if (!options.yes)
    throw new Refused(
      'This erases every file, version and conversation, and cannot be undone. Add --yes to go ahead.',
    );

  const client = connect(environment);
  await (agent === undefined
    ? client.call('DELETE /v1/me')
    : client.call('DELETE /v1/agents/{agent}', { agent }));
  print(options, { deleted: agent ?? 'account' }, [`Erased ${agent ?? 'your account'}.`]);
}
