import { type Command, Option } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import { filled } from '../../cli/arguments.ts';

const { env } = process;
const load = () => import('./cli.ts');

function withTerms(command: Command): Command {
  return command
    .addOption(
      new Option('--access <access>', 'what programs may do there (for a new service: read)').choices([
        'read',
        'write',
      ]),
    )
    .option('--secret-from <variable>', 'the environment variable that holds its key')
    .option('--variable <name>', 'the variable that programs see (for a new key: the one in --secret-from)')
    .option('--in <name>', 'the header or field that may carry the key (for a new key: Authorization)')
    .option(
      '--read-path <path>',
      'a path to which a POST counts as a read, such as /graphql; may be repeated',
      (path, earlier: string[] = []) => [...earlier, path],
    )
    .option('--reads-are-safe', 'read without asking, even after the agent has seen text from outside');
}

export function addCommands(program: Command): void {
  const services = agentCommand(program, 'services', "let the agent's programs reach web APIs");
  const serviceCommand = (name: string, description: string) =>
    services.command(name).description(description).argument('<id>', "the service's id", filled);

  services
    .command('list', { isDefault: true })
    .description('list them, and what the agent has asked for')
    .action(async () => (await load()).listServices(env, services.opts()));

  withTerms(serviceCommand('add', 'add one'))
    .argument('<origin>', 'such as https://api.example.com')
    .action(async (id: string, origin: string, flags) =>
      (await load()).addService(env, id, origin, flags, services.opts()),
    );

  withTerms(serviceCommand('edit', 'change it, or replace its key'))
    .option('--origin <origin>', 'its new address')
    .option('--no-reads-are-safe', 'ask before such reads')
    .option('--remove-read-paths', 'count every POST as a write')
    .option('--remove-secret', 'erase its key')
    .action(async (id: string, flags) => (await load()).editService(env, id, flags, services.opts()));

  serviceCommand('copy', 'give it, with its key, to another of your agents')
    .requiredOption('--to <agent>', 'the agent that gets it', filled)
    .action(async (id: string, { to }) => (await load()).copyService(env, id, to, services.opts()));

  serviceCommand('remove', 'remove it, and erase its key').action(async (id: string) =>
    (await load()).removeService(env, id, services.opts()),
  );

  services
    .command('decline')
    .description('decline what the agent has asked for')
    .argument('<origin>', 'as the list shows it', filled)
    .action(async (origin: string) => (await load()).declineRequests(env, origin, services.opts()));
}
