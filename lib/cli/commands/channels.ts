import { Argument, type Command } from 'commander';
import { filled } from '../arguments.ts';
import type { ChannelName } from '../channels.ts';

const { env } = process;
const NAMES: ChannelName[] = ['telegram'];

/** Declares `wakeful channels`. */
export function addChannelCommands(program: Command): void {
  const load = () => import('../channels.ts');
  const channels = program
    .command('channels')
    .description('talk to an agent from a chat service')
    .option('--json', 'print JSON', false)
    .configureHelp({ showGlobalOptions: true });
  const one = (name: string, description: string) =>
    channels
      .command(name)
      .description(description)
      .addArgument(new Argument('<channel>', 'the service').choices(NAMES));
  channels
    .command('list', { isDefault: true })
    .description('list the services, and which are paired')
    .action(async () => (await load()).listChannels(env, channels.opts()));
  one('pair', 'print a link and a one-time code with which to pair a chat')
    .option('--agent <id>', 'the agent that will answer', filled, 'main')
    .action(async (channel: ChannelName, options) =>
      (await load()).pair(env, channel, { ...channels.opts(), ...options }),
    );
  one('unpair', 'unpair your chat').action(async (channel: ChannelName) =>
    (await load()).unpair(env, channel, channels.opts()),
  );
}
