import type { Command } from 'commander';
import { filled } from '../arguments.ts';

const { env } = process;
const load = () => import('../agents.ts');

export function addAgentCommands(program: Command): void {
  const agents = program
    .command('agents')
    .description('list, make and erase agents')
    .option('--json', 'print JSON', false);

  agents
    .command('list', { isDefault: true })
    .description('list them')
    .action(async () => (await load()).listAgents(env, agents.opts()));

  agents
    .command('add')
    .description('make one')
    .argument('<id>')
    .option('--name <name>', 'what to call it')
    .action(async (id: string, options) =>
      (await load()).addAgent(env, id, { ...agents.opts(), ...options }),
    );

  agents
    .command('delete')
    .description('erase one, with all that it has')
    .argument('<id>', 'its id', filled)
    .option('--yes', 'go ahead; it cannot be undone', false)
    .action(async (id: string, options) => (await load()).erase(env, id, { ...agents.opts(), ...options }));

  program
    .command('delete-account')
    .description('erase all your agents, devices and settings')
    .option('--yes', 'go ahead; it cannot be undone', false)
    .option('--json', 'print JSON', false)
    .action(async (options) => (await load()).erase(env, undefined, options));
}
