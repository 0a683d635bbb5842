import type { Command } from 'commander';
import { filled, positive } from './arguments.ts';
import type { Effect, Level, Profile } from './trust.ts';

/** Declares `wakeful trust`, `connectors` and `usage`. The server checks each level, profile and effect. */
export function addTrustCommands(
  program: Command,
  group: (name: string, description: string) => Command,
): void {
  const load = async (parent: Command) =>
    new (await import('./trust.ts')).TrustCommands(process.env, parent.opts());

  const trust = group('trust', 'see and set what an agent may do');
  trust
    .command('show', { isDefault: true })
    .description('show its tool profile and levels')
    .action(async () => (await load(trust)).trust());
  trust
    .command('set')
    .description('set a level')
    .argument('<capability>')
    .argument('<level>', 'off, read, confirm or auto')
    .action(async (capability: string, level: Level) =>
      (await load(trust)).trust({ levels: { [capability]: level } }),
    );
  trust
    .command('profile')
    .description('set its tool profile')
    .argument('<profile>', 'minimal, messaging or full')
    .action(async (profile: Profile) => (await load(trust)).trust({ tools: { profile } }));
  trust
    .command('file')
    .description('mark a file that you have read as trusted')
    .argument('<path>')
    .action(async (path: string) => (await load(trust)).vouch(path));
  trust
    .command('grants')
    .description('list its standing permissions')
    .action(async () => (await load(trust)).grants());
  trust
    .command('revoke')
    .description('revoke a standing permission')
    .argument('<id>', 'its id', filled)
    .action(async (id: string) => (await load(trust)).revoke(id));
  trust
    .command('audit')
    .description('show what the gate decided, and why')
    .option('--limit <count>', 'how many of the latest', positive, 20)
    .action(async ({ limit }) => (await load(trust)).audit(limit));

  const connectors = group('connectors', 'connect remote MCP servers');
  const one = (name: string, description: string) =>
    connectors.command(name).description(description).argument('<id>', "the connector's id", filled);
  connectors
    .command('list', { isDefault: true })
    .description('list them')
    .action(async () => (await load(connectors)).connectors());
  one('add', 'add one')
    .argument('<url>')
    .option('--token-from <variable>', 'the environment variable that holds its bearer token')
    .option('--oauth', 'sign in through a browser', false)
    .action(async (id: string, url: string, options) => (await load(connectors)).add(id, url, options));
  one('show', 'list its tools again, and show them').action(async (id: string) =>
    (await load(connectors)).show(id),
  );
  one('login', 'sign in to it again').action(async (id: string) => (await load(connectors)).login(id));
  one('mark', 'say what some of its tools do')
    .argument('<effect>', 'read, draft or send')
    .argument('<tools...>')
    .option('--trusted', 'their output holds nothing that a stranger wrote', false)
    .action(async (id: string, effect: Effect, tools: string[], { trusted }) =>
      (await load(connectors)).mark(id, tools, effect, trusted),
    );
  one('remove', 'remove it').action(async (id: string) => (await load(connectors)).remove(id));

  const usage = program
    .command('usage')
    .description('show what you have spent')
    .option('--json', 'print JSON', false);
  usage.action(async () => (await load(usage)).usage());
}
