import type { Command } from 'commander';
import { agentCommand } from '../agent-command.ts';
import { filled, positive } from '../arguments.ts';
import type { Level, Profile } from '../trust.ts';

const { env } = process;
const load = () => import('../trust.ts');

/** Levels and profiles are passed on as they were typed, because the server validates them. */
export function addTrustCommands(program: Command): void {
  const trust = agentCommand(program, 'trust', 'see and set what an agent may do');

  trust
    .command('show', { isDefault: true })
    .description('show its tool profile and levels')
    .action(async () => (await load()).trust(env, undefined, trust.opts()));

  trust
    .command('set')
    .description('set a level')
    .argument('<capability>')
    .argument('<level>', 'off, read, confirm or auto')
    .action(async (capability: string, level: Level) =>
      (await load()).trust(env, { levels: { [capability]: level } }, trust.opts()),
    );

  trust
    .command('profile')
    .description('set its tool profile')
    .argument('<profile>', 'minimal, messaging or full')
    .action(async (profile: Profile) => (await load()).trust(env, { tools: { profile } }, trust.opts()));

  trust
    .command('file')
    .description('mark a file that you have read as trusted')
    .argument('<path>')
    .action(async (path: string) => (await load()).vouch(env, path, trust.opts()));

  trust
    .command('grants')
    .description('list its standing permissions')
    .action(async () => (await load()).listGrants(env, trust.opts()));

  trust
    .command('revoke')
    .description('revoke a standing permission')
    .argument('<id>', 'its id', filled)
    .action(async (id: string) => (await load()).revoke(env, id, trust.opts()));

  trust
    .command('audit')
    .description('show what the gate decided, and why')
    .option('--limit <count>', 'how many of the latest', positive, 20)
    .action(async ({ limit }) => (await load()).showAudit(env, limit, trust.opts()));
}

export function addUsageCommand(program: Command): void {
  const usage = program
    .command('usage')
    .description('show what you have spent')
    .option('--json', 'print JSON', false);
  usage.action(async () => (await load()).showUsage(env, usage.opts()));
}
