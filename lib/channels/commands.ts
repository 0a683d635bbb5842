import type { Command } from 'commander';
import { filled } from '../cli/arguments.ts';
import type { ChannelName } from './cli.ts';

const { env } = process;

/** Declares `wakeful channels`. */
export function addCommands(program: Command): void {
  const load = () => import('./cli.ts');
  const channels = program
    .command('channels')
    .description('talk to an agent from a chat service')
    .option('--json', 'print JSON', false)
    .configureHelp({ showGlobalOptions: true });
  const channelCommand = (name: string, description: string) =>
    channels
      .command(name)
      .description(description)
      .argument('<channel>', 'the service, as the list names it', filled);

  channels
    .command('list', { isDefault: true })
    .description('list the services, and which are paired')
    .action(async () => (await load()).listChannels(env, channels.opts()));

  channelCommand('pair', 'print a link and a one-time code with which to pair a chat')
    .option('--agent <id>', 'the agent that will answer', filled, 'main')
    .action(async (channel: ChannelName, options) =>
      (await load()).pair(env, channel, { ...channels.opts(), ...options }),
    );

  channelCommand('notify', 'choose the paired chat that gets unasked messages').action(
    async (channel: ChannelName) => (await load()).notify(env, channel, channels.opts()),
  );

  channelCommand('unpair', 'unpair your chat').action(async (channel: ChannelName) =>
    (await load()).unpair(env, channel, channels.opts()),
  );
}
