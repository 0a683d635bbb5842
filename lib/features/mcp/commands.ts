import { type Command, InvalidArgumentError, Option } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import { filled } from '../../cli/arguments.ts';
import type { Effect } from './cli.ts';

const { env } = process;
const load = () => import('./cli.ts');

/** Many services take only the exact redirect address that a client was registered with. */
const redirectPort = () =>
  new Option('--redirect-port <port>', 'sign in by way of http://127.0.0.1:PORT/callback').argParser(
    (text) => {
      if (!/^[1-9]\d*$/.test(text) || Number(text) > 65_535)
        throw new InvalidArgumentError('It must be from 1 to 65535.');
      return Number(text);
    },
  );

/** The server checks the `effect` argument of `mark`. */
export function addCommands(program: Command): void {
  const connectors = agentCommand(program, 'connectors', 'connect remote MCP servers');
  const connectorCommand = (name: string, description: string) =>
    connectors.command(name).description(description).argument('<id>', "the connector's id", filled);

  connectors
    .command('list', { isDefault: true })
    .description('list them')
    .action(async () => (await load()).listConnectors(env, connectors.opts()));

  connectorCommand('add', 'add one')
    .argument('<url>')
    .option('--token-from <variable>', 'the environment variable that holds its bearer token')
    .option('--oauth', 'sign in through a browser', false)
    .option(
      '--client-id <id>',
      'the OAuth client that you registered with the service; implies --oauth',
      filled,
    )
    .option('--client-secret-from <variable>', "the environment variable that holds that client's secret")
    .option('--scope <scopes>', 'the OAuth scopes to ask for; implies --oauth', filled)
    .addOption(redirectPort())
    .action(async (id: string, url: string, options) =>
      (await load()).addConnector(env, id, url, options, connectors.opts()),
    );

  connectorCommand('show', 'list its tools again, and show them').action(async (id: string) =>
    (await load()).showConnector(env, id, connectors.opts()),
  );

  connectorCommand('login', 'sign in to it again')
    .addOption(redirectPort())
    .action(async (id: string, options) =>
      (await load()).signInToConnector(env, id, options, connectors.opts()),
    );

  connectorCommand('mark', 'say what some of its tools do')
    .argument('<effect>', 'read, draft or send')
    .argument('<tools...>')
    .option('--trusted', 'their output holds nothing that a stranger wrote', false)
    .action(async (id: string, effect: Effect, names: string[], { trusted }) =>
      (await load()).markTools(env, id, { names, effect, trusted }, connectors.opts()),
    );

  connectorCommand('copy', 'give it to another of your agents; with OAuth, you sign in again')
    .requiredOption('--to <agent>', 'the agent that gets it', filled)
    .addOption(redirectPort())
    .action(async (id: string, options) => (await load()).copyConnector(env, id, options, connectors.opts()));

  connectorCommand('remove', 'remove it').action(async (id: string) =>
    (await load()).removeConnector(env, id, connectors.opts()),
  );
}
